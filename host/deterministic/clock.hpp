// Time that passes only as the machine works, or is skipped.
#pragma once

#include <functional>
#include <limits>

#include "host/file.hpp"
#include "host/host.hpp"

namespace rex64::host::deterministic {

class VirtualClock {
 public:
  static constexpr i64 second = 1'000'000'000;
  // In May 2033, so that no real file seems to come from the future.
  static constexpr i64 start_date = 2'000'000'000;

  explicit VirtualClock(std::function<i64()> busy_time) : busy_time_(std::move(busy_time)) {}

  i64 now(Clock clock) const {
    if (clock == Clock::processor) return busy_time_();
    return (clock == Clock::realtime ? start_date : first_uptime) * second + busy_time_() + skipped_;
  }

  FileTime file_time() const {
    const i64 time = now(Clock::realtime);
    return {time / second, time % second};
  }

  // Refuses to go so far that the clocks could overflow: programs sleep that long to mean for ever.
  bool skip(i64 nanoseconds) {
    if (nanoseconds > std::numeric_limits<i64>::max() / 2 - skipped_) return false;
    skipped_ += nanoseconds;
    return true;
  }

 private:
  static constexpr i64 first_uptime = 1000;

  std::function<i64()> busy_time_;
  i64 skipped_ = 0;
};

}  // namespace rex64::host::deterministic
