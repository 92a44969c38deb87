// Waiting, without letting the guest sense how long it took.
#pragma once

#include <atomic>
#include <deque>

#include "host/deterministic/clock.hpp"
#include "host/poller.hpp"

namespace rex64::host::deterministic {

class Waiter final : public Poller {
 public:
  using Timeout = std::optional<std::chrono::nanoseconds>;

  Waiter(Host& outside, VirtualClock& clock, Timeout run_limit);

  // Skips the time at once, unless something outside the machine could end the wait.
  void wait(std::span<PollRequest> requests, Timeout timeout) override;
  void interrupt() override;

  // Holds the whole machine until one of the outside's files is ready. A signal and the run's limit also end that.
  bool hold(File& file, u32 events, Timeout timeout = std::nullopt);

  // After a signal from outside, the run is no longer one that repeats. Nothing holds the machine from then on, so
  // that its handlers can run.
  bool is_disturbed() const { return is_disturbed_; }

  std::optional<OutsideSignal> take_signal();
  bool is_out_of_time() { return end_ && real_time() >= *end_; }

 private:
  enum class Ending : u8 { ready, expired, interrupted };

  Ending wait_outside(std::span<PollRequest> requests, Timeout timeout);
  bool has_signal();
  std::chrono::nanoseconds real_time() { return std::chrono::nanoseconds(outside_.now(Clock::monotonic)); }

  Host& outside_;
  VirtualClock& clock_;
  Timeout end_;
  std::deque<OutsideSignal> signals_;
  bool is_disturbed_ = false;
  std::atomic<bool> is_interrupted_ = false;
};

}  // namespace rex64::host::deterministic
