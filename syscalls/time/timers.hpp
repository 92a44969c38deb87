// A process's timers, which expire with a signal.
#pragma once

#include <map>
#include <set>

#include "syscalls/abi/signal.hpp"
#include "syscalls/time/clocks.hpp"

namespace rex64::sys {

struct Process;

struct Timer {
  Clock clock;
  abi::Sigevent event;
  Nanoseconds expiry = never;  // On its CPU clock, or else on the monotonic one.
  Nanoseconds interval = 0;
  i32 overruns = 0;  // Those of the signal that was taken last.
};

struct Timers {
  std::map<i32, Timer> by_id;  // The three of setitimer have negative ids.
  std::set<i32> on_cpu_time;   // The armed ones that the scheduler has no alarm for.
  i32 next_id = 0;

  void note_delivery(const abi::Siginfo& info);
};

// `now` is on the clock of the timer's expiry.
void expire_timer(Kernel& kernel, Process& process, i32 id, Nanoseconds now);
// Also enforces RLIMIT_CPU.
void check_cpu_timers(Kernel& kernel, Process& process);

void delete_posix_timers(Kernel& kernel, Process& process);
void delete_all_timers(Kernel& kernel, Process& process);

}  // namespace rex64::sys
