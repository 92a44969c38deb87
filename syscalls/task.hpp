// Threads, processes and what they share. Owning pointers lead down; everything else is named by its id.
#pragma once

#include <memory>
#include <set>
#include <string>

#include "emu/cpu_state.hpp"
#include "emu/memory/address_space.hpp"
#include "host/host.hpp"
#include "syscalls/abi/resource.hpp"
#include "syscalls/futex/queues.hpp"
#include "syscalls/signal/state.hpp"
#include "syscalls/time/timers.hpp"
#include "syscalls/waiting.hpp"

namespace rex64::sys {

class DescriptorTable;
class ExecutableFile;
struct FsContext;

// What Linux knows of an address space besides its regions.
struct Layout {
  std::shared_ptr<ExecutableFile> executable{};
  emu::Range heap{};  // Its end is the program break.
  emu::Range code{};
  emu::Range data{};
  emu::Range arguments{};
  emu::Range environment{};
  u64 stack_start = 0;
  u64 mmap_base = 0;
  std::vector<u64> auxiliary_vector{};
};

struct Memory : Layout {
  std::unique_ptr<emu::AddressSpace> space;
  u64 id = 0;
  bool locks_new_mappings = false;
};

// A change in a child's state that its parent has yet to wait for.
struct ChildEvent {
  i32 code = 0;    // As in SIGCHLD's si_code.
  i32 status = 0;  // An exit status or a signal.
};

struct Usage {
  Nanoseconds cpu_time = 0;
  u64 peak_pages = 0;
};

struct Process {
  Pid pid = 0;
  Pid parent = 0;
  Pid group = 0;
  Pid session = 0;
  std::set<Pid> threads;  // The living ones. A zombie has none.
  std::set<Pid> children;
  std::string name;
  std::shared_ptr<const host::Credentials> credentials;  // Its threads' latest, which outlive them.
  std::array<abi::Rlimit, abi::resource_count> limits{};
  Nanoseconds start_time = 0;
  Usage usage;
  Usage children_usage;
  i32 niceness = 0;
  u32 personality = 0;
  bool is_stopped = false;
  bool has_executed = false;
  bool is_subreaper = false;
  bool is_dumpable = true;

  std::shared_ptr<SignalActions> actions;
  PendingSignals pending;
  abi::Signal exit_signal = abi::sigchld;
  abi::Signal parent_death_signal = abi::no_signal;
  Timers timers;
  std::shared_ptr<host::Program> host_program;  // What it has executed, if that was the host's own.

  std::optional<ChildEvent> event;
  std::set<Pid> children_with_events;

  WaitQueue signal_waiters;  // Woken by every signal to the process or to one of its threads.
  WaitQueue exit_waiters;
  WaitQueue child_waiters;

  u64 limit(abi::Resource resource) const { return limits[static_cast<u32>(resource)].soft; }
  bool is_zombie() const { return threads.empty(); }
};

// Settings that a thread reads back and its children inherit, but that change nothing here.
struct Preferences {
  i32 scheduling_policy = 0;
  i32 io_priority = 0;
  u64 timer_slack = 50'000;
  bool gains_no_privileges = false;
  bool avoids_huge_pages = false;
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
  std::shared_ptr<const host::Credentials> credentials{};

  abi::SignalSet blocked{};
  std::optional<abi::SignalSet> mask_after_call{};
  PendingSignals pending{};
  bool is_signalled = false;  // It was chosen to take a signal. Other threads leave their process's signals to it.
  abi::SignalStack signal_stack{};
  emu::Fault last_fault{.trap = emu::Trap::divide_error};  // Every signal frame shows its vector, error and address.

  u64 clear_tid_address = 0;
  u64 robust_list = 0;
  std::vector<FutexPlace> futex_places{};
  Pid vfork_parent = 0;  // The thread that waits until this one leaves its memory.

  Nanoseconds cpu_time = 0;
  Preferences preferences{};

  emu::AddressSpace& space() const { return *memory->space; }

  abi::SignalSet pending_signals() const { return pending.set() | process.pending.set(); }
  bool has_signal() const { return is_signalled && !(pending_signals() - blocked).is_empty(); }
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

  void end_call(i64 result);
};

}  // namespace rex64::sys
