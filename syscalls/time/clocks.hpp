// The clocks that a guest can name.
#pragma once

#include "syscalls/abi/time.hpp"
#include "syscalls/abi/types.hpp"

namespace rex64::sys {

class Kernel;
struct Task;

struct Clock {
  enum class Kind : u8 { realtime, monotonic, process_time, thread_time };

  Kind kind = Kind::monotonic;
  Pid owner = 0;  // Of a CPU clock.

  bool counts_cpu_time() const { return kind >= Kind::process_time; }
};

Result<Clock> find_clock(Task& task, abi::ClockId id);
// The clock of a thread or process that has gone reads zero.
Nanoseconds read_clock(Kernel& kernel, Clock clock);
// The same, without first charging the running thread for its time.
Nanoseconds read_cpu_clock(Kernel& kernel, Clock clock);

}  // namespace rex64::sys
