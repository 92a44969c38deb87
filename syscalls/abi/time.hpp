// Linux's clocks and its structures for times and timers.
#pragma once

#include <algorithm>
#include <limits>

#include "host/result.hpp"

namespace rex64::sys {

using Nanoseconds = i64;

constexpr Nanoseconds microsecond = 1000;
constexpr Nanoseconds millisecond = 1000 * microsecond;
constexpr Nanoseconds second = 1000 * millisecond;
constexpr Nanoseconds never = std::numeric_limits<Nanoseconds>::max();

// A sum that stops at `never`.
constexpr Nanoseconds later(Nanoseconds time, Nanoseconds delay) {
  return static_cast<Nanoseconds>(std::min<i128>(i128{time} + delay, never));
}

namespace abi {

// Negative values name the CPU clock of a process or thread.
enum class ClockId : i32 {
  realtime = 0,
  monotonic = 1,
  process_cputime = 2,
  thread_cputime = 3,
  monotonic_raw = 4,
  realtime_coarse = 5,
  monotonic_coarse = 6,
  boottime = 7,
  realtime_alarm = 8,
  boottime_alarm = 9,
  tai = 11,
};

constexpr Nanoseconds clock_tick = 10 * millisecond;

template <Nanoseconds unit>
struct SplitTime {
  i64 seconds = 0;
  i64 fraction = 0;

  static constexpr SplitTime from(Nanoseconds time) { return {time / second, time % second / unit}; }

  // EINVAL unless it is a proper time from zero on. One too long to count becomes `never`.
  Result<Nanoseconds> nanoseconds() const {
    if (seconds < 0 || fraction < 0 || fraction >= second / unit) return Errno::einval;
    return seconds >= never / second ? never : seconds * second + fraction * unit;
  }
};
using Timespec = SplitTime<1>;
using Timeval = SplitTime<microsecond>;

template <class Time>
struct TimerSetting {
  Time interval;
  Time value;
};
using Itimerspec = TimerSetting<Timespec>;
using Itimerval = TimerSetting<Timeval>;
static_assert(sizeof(Timespec) == 16 && sizeof(Itimerval) == 32);

enum class TimerFlag : u32 { absolute = 1 };
enum class Itimer : i32 { real, virtual_time, profile };

struct Tms {
  i64 user = 0;
  i64 system = 0;
  i64 children_user = 0;
  i64 children_system = 0;
};

}  // namespace abi
}  // namespace rex64::sys
