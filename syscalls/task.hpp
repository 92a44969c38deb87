// Threads, processes and what they share. Owning pointers lead down; everything else is named by its id.
#pragma once

#include <memory>
#include <set>
#include <string>

#include "emu/cpu_state.hpp"
#include "emu/memory/address_space.hpp"
#include "host/host.hpp"
#include "syscalls/abi/resource.hpp"
#include "syscalls/signal/state.hpp"
#include "syscalls/waiting.hpp"

namespace rex64::sys {

class DescriptorTable;
class ExecutableFile;
struct FsContext;

// An address space, and what Linux knows of its layout.
struct Memory {
  std::unique_ptr<emu::AddressSpace> space;
  u64 id = 0;
  std::shared_ptr<ExecutableFile> executable{};
  emu::Range heap{};  // Its end is the program break.
  emu::Range arguments{};
  emu::Range environment{};
  u64 stack_start = 0;
  u64 mmap_base = 0;
  std::vector<u64> auxiliary_vector{};
};

struct Process {
  Pid pid = 0;
  Pid parent = 0;
  Pid group = 0;
  Pid session = 0;
  std::set<Pid> threads;  // The living ones. A zombie has none.
  std::set<Pid> children;
  std::string name;
  std::array<abi::Rlimit, abi::resource_count> limits{};
  Nanoseconds start_time = 0;
  Nanoseconds cpu_time = 0;
  Nanoseconds children_cpu_time = 0;
  i32 niceness = 0;
  bool is_stopped = false;

  PendingSignals pending;
  WaitQueue signal_waiters;  // Woken by every signal to the process or to one of its threads.
  WaitQueue exit_waiters;

  u64 limit(abi::Resource resource) const { return limits[static_cast<u32>(resource)].soft; }
  bool is_zombie() const { return threads.empty(); }
};

// A thread.
struct Task {
  enum class State : u8 { runnable, parked, stopped, dead };

  Kernel& kernel;
  Process& process;
  Pid tid = 0;
  State state = State::runnable;
  Call call{};
  emu::CpuState cpu{};
  std::string name{};

  std::shared_ptr<Memory> memory{};
  std::shared_ptr<DescriptorTable> descriptors{};
  std::shared_ptr<FsContext> fs{};
  std::shared_ptr<SignalActions> actions{};
  std::shared_ptr<const host::Credentials> credentials{};

  abi::SignalSet blocked{};
  PendingSignals pending{};
  Nanoseconds cpu_time = 0;

  emu::AddressSpace& space() const { return *memory->space; }

  abi::SignalSet pending_signals() const { return pending.set() | process.pending.set(); }
  bool has_signal() const { return !(pending_signals() - blocked).is_empty(); }
  // Whether parking now would be cut short by a handler: a call with something to report returns that instead.
  bool is_interrupted() const;

  // When `timeout` after the call's first run is, on the monotonic clock. Later runs get the same answer.
  Nanoseconds deadline_after(Nanoseconds timeout);

  // Return these from a handler. The thread sleeps until a queue that it joined, a signal or `deadline` wakes it.
  Parked park(OnSignal on_signal, Nanoseconds deadline = never);
  Parked park(WaitQueue& queue, OnSignal on_signal, Nanoseconds deadline = never) {
    queue.add(*this);
    return park(on_signal, deadline);
  }
};

}  // namespace rex64::sys
