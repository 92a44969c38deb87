// Decides between skipping time and really waiting.
#include "host/deterministic/waiter.hpp"

#include <algorithm>

#include "host/deterministic/file.hpp"
#include "host/deterministic/stream.hpp"
#include "host/terminal.hpp"

namespace rex64::host::deterministic {
namespace {

using namespace std::chrono_literals;

// Longer waits are taken for this, so that their ends can be computed.
constexpr std::chrono::nanoseconds century = 100 * 365 * 24h;

bool is_any_ready(std::span<const PollRequest> requests) {
  return std::ranges::any_of(requests, [](const PollRequest& request) { return request.ready != 0; });
}

}  // namespace

Waiter::Waiter(Host& outside, VirtualClock& clock, Timeout run_limit) : outside_(outside), clock_(clock) {
  if (run_limit) end_ = real_time() + std::min(*run_limit, century);
}

void Waiter::wait(std::span<PollRequest> requests, Timeout timeout) {
  std::vector<PollRequest> passed;
  std::vector<PollRequest*> origins;
  bool depends_on_outside = false;
  for (PollRequest& request : requests) {
    auto* const stream = dynamic_cast<Stream*>(request.file);
    request.ready = stream ? stream->ready(request.events) : 0;
    if (stream && (request.ready || !stream->may_keep_waiting())) continue;
    depends_on_outside |= stream || !static_cast<MaskedFile*>(request.file)->is_private;
    passed.push_back({&unmask(*request.file), request.events});
    origins.push_back(&request);
  }

  outside_.poller().wait(passed, 0ns);
  const bool is_idle = timeout != 0ns && !is_any_ready(requests) && !is_any_ready(passed);
  if (is_idle && (depends_on_outside || !timeout || !clock_.skip(timeout->count()))) {
    if (wait_outside(passed, timeout) == Ending::expired) clock_.skip(timeout->count());
  }
  for (std::size_t i = 0; i < passed.size(); ++i) origins[i]->ready = passed[i].ready;
}

void Waiter::interrupt() {
  is_interrupted_ = true;
  outside_.poller().interrupt();
}

bool Waiter::hold(File& file, u32 events, Timeout timeout) {
  PollRequest request{&file, events};
  return !is_disturbed_ && wait_outside({&request, 1}, timeout) == Ending::ready;
}

std::optional<OutsideSignal> Waiter::take_signal() {
  if (!has_signal()) return std::nullopt;
  const OutsideSignal signal = signals_.front();
  signals_.pop_front();
  return signal;
}

Waiter::Ending Waiter::wait_outside(std::span<PollRequest> requests, Timeout timeout) {
  const auto expiry = real_time() + std::min(timeout.value_or(century), century);
  while (!has_signal() && !is_interrupted_.exchange(false) && !is_out_of_time()) {
    const auto now = real_time();
    if (timeout && now >= expiry) return Ending::expired;
    outside_.poller().wait(requests, std::max(std::min(expiry, end_.value_or(expiry)) - now, 0ns));
    if (is_any_ready(requests)) return Ending::ready;
  }
  return Ending::interrupted;
}

// The guest has no terminal and runs no program of the host's, so news of those must not disturb it.
bool Waiter::has_signal() {
  while (auto signal = outside_.take_signal()) {
    if (signal->is_about_program || signal->number == i32(TerminalSignal::resize)) continue;
    is_disturbed_ = true;
    signals_.push_back({signal->number, signal->is_from_terminal});
  }
  return !signals_.empty();
}

}  // namespace rex64::host::deterministic
