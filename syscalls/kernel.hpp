// A small Linux: one machine's processes, and the loop that runs them on the caller's thread.
#pragma once

#include <map>

#include "emu/processor.hpp"
#include "syscalls/observer.hpp"
#include "syscalls/options.hpp"
#include "syscalls/outcome.hpp"
#include "syscalls/process/table.hpp"
#include "syscalls/scheduler.hpp"
#include "syscalls/signal/interception.hpp"
#include "syscalls/signal/outside.hpp"

namespace rex64::sys {

class FileLayer;
class Recorder;
struct IpcObjects;

struct KernelStatistics {
  u64 instructions = 0;
  u64 syscalls = 0;
  u64 processes = 0;  // Ever started.
  u64 threads = 0;
  std::map<u64, u64> unsupported_syscalls;  // As the public Statistics has them.
};

class Kernel final : private emu::Surroundings {
 public:
  Kernel(host::Host& host, Options options);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel() override;

  // Makes the first process, stopped before its first instruction. The file needs no execute bit.
  // After an error, it may be called again.
  std::optional<ExecError> start(const std::string& path, std::vector<std::string> arguments,
                                 std::vector<std::string> environment);
  // Retires at most `budget` instructions, and never waits.
  Outcome run(u64 budget);
  // Sleeps until a thread may be able to run again.
  void wait(Nanoseconds longest = never);
  // The thread that runs next, or else any living one; null when there is none.
  Task* current_task();
  bool has_living_processes() const { return table_.task_count() != 0; }

  const KernelStatistics& statistics() const { return statistics_; }
  const emu::Processor& processor() const { return processor_; }
  emu::Processor& processor() { return processor_; }
  KernelObserver* observer() const { return observer_; }
  void set_observer(KernelObserver* observer) { observer_ = observer; }
  void set_recorder(Recorder* recorder) { recorder_ = recorder; }
  // How long the work so far would take at one instruction a nanosecond.
  Nanoseconds busy_time() const;
  // For observers: run() returns as if its budget were spent.
  void pause();

  // The rest is for syscalls.
  host::Host& host() const { return host_; }
  const Options& options() const { return options_; }
  const host::StartingState& starting_state() const { return starting_state_; }
  emu::PhysicalMemory& memory() { return memory_; }
  FileLayer& files() { return *files_; }
  ProcessTable& table() { return table_; }
  Scheduler& scheduler() { return scheduler_; }
  Interception& interception() { return interception_; }
  FutexQueues& futexes() { return futexes_; }
  IpcObjects& ipc() { return *ipc_; }
  KernelStatistics& statistics() { return statistics_; }

  Nanoseconds now() { return host_.now(host::Clock::monotonic); }  // The clock of all deadlines.
  Nanoseconds realtime() { return host_.now(host::Clock::realtime); }

  Task* find_task(Pid tid) { return table_.find_task(tid); }
  Process* find_process(Pid pid) { return table_.find_process(pid); }
  const std::map<Pid, Process>& processes() const { return table_.processes(); }
  // The members of a process group; null if it has none.
  const std::set<Pid>* find_group(Pid group) const { return table_.find_group(group); }
  // Whether no member has a parent in another group of the same session.
  bool is_orphaned_group(Pid group);

  // The process that the outside world takes the emulator for. Null once it has ended.
  Process* first_process() { return has_first_ended_ ? nullptr : find_process(starting_state_.pid); }
  void report_first_process(Outcome end);
  // Ends the run once the current syscall returns.
  void reach_limit(Limit limit);

  std::shared_ptr<Memory> make_memory(std::unique_ptr<emu::AddressSpace> space, const Layout& layout);
  // Has the host check file access as this user from now on.
  Result<> act_as(const std::shared_ptr<const host::Credentials>& credentials);
  // Brings the CPU time of the thread that ran last up to date.
  void charge_cpu_time();

 private:
  u64 timestamp() override { return sensed(now()); }
  u64 random() override;
  u64 sensed(u64 value);

  Outcome run_threads(u64 budget);
  u64 advance(Task& task, u64 budget);
  void switch_to(Task& task);
  void enter_call(Task& task, Convention convention);
  void run_call(Task& task);
  void heed_outsiders(Nanoseconds time);  // The observer, the time limit and signals from the host.
  void attend_to_outside();

  host::Host& host_;
  Options options_;
  host::StartingState starting_state_;
  emu::PhysicalMemory memory_;
  emu::Processor processor_;
  std::shared_ptr<FileLayer> files_;
  std::shared_ptr<IpcObjects> ipc_;
  ProcessTable table_;
  Scheduler scheduler_{table_};
  FutexQueues futexes_;
  OutsideSignals outside_signals_;
  Interception interception_;

  KernelStatistics statistics_;
  std::optional<Outcome> report_;
  KernelObserver* observer_ = nullptr;
  Recorder* recorder_ = nullptr;
  bool is_pausing_ = false;
  bool has_first_ended_ = false;
  std::shared_ptr<const host::Credentials> acting_as_;
  Pid last_run_ = 0;
  Nanoseconds charged_until_ = 0;
  Nanoseconds end_time_ = never;
  Nanoseconds next_poll_ = 0;
  u64 calls_run_ = 0;
  u64 memories_made_ = 0;
};

}  // namespace rex64::sys
