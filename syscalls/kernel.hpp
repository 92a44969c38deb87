// A small Linux: one machine's processes, and the loop that runs them on the caller's thread.
#pragma once

#include <map>
#include <unordered_map>

#include "emu/processor.hpp"
#include "syscalls/options.hpp"
#include "syscalls/outcome.hpp"
#include "syscalls/task.hpp"

namespace rex64::sys {

class FileLayer;

struct KernelStatistics {
  u64 instructions = 0;
  u64 syscalls = 0;
  u64 processes = 0;  // Ever started.
  u64 threads = 0;
  std::map<u32, u64> unsupported_syscalls;  // How often each number failed with ENOSYS.
};

class Kernel {
 public:
  Kernel(host::Host& host, Options options);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel();

  // Makes the first process, stopped before its first instruction. The file needs no execute bit.
  std::optional<ExecError> start(const std::string& path, std::vector<std::string> arguments,
                                 std::vector<std::string> environment);
  // Retires at most `budget` instructions, and never waits.
  Outcome run(u64 budget);
  // Sleeps until a thread may be able to run again.
  void wait();
  // The thread that runs next, or else any living one; null when there is none.
  Task* current_task();
  bool has_living_processes() const;

  const KernelStatistics& statistics() const;
  const emu::Processor& processor() const;

  // The rest is for syscalls.
  host::Host& host() const;
  const Options& options() const;
  emu::PhysicalMemory& memory();
  FileLayer& files();

  Nanoseconds now();  // On the monotonic clock, which all deadlines use.
  Nanoseconds realtime();

  Task* find_task(Pid tid);
  Process* find_process(Pid pid);
  const std::map<Pid, Process>& processes() const;
  // The members of a process group; null if it has none.
  const std::set<Pid>* find_group(Pid group) const;
  // Whether no member has a parent in another group of the same session.
  bool is_orphaned_group(Pid group);

  // Ends the run once the current syscall returns.
  void reach_limit(Limit limit);
};

}  // namespace rex64::sys
