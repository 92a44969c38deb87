#include "host/sandbox/host.hpp"

#include <algorithm>

namespace rex64::host::sandbox {

void SandboxHost::wait(std::span<PollRequest> requests, std::optional<std::chrono::nanoseconds> timeout) {
  for (PollRequest& request : requests) request.ready = request.file->ready(request.events);
  const bool has_news = terminal_.has_signal() || std::ranges::any_of(requests, &PollRequest::ready);
  is_stuck_ = !has_news && !(timeout && clock_.skip(timeout->count()));
}

std::optional<OutsideSignal> SandboxHost::take_signal() {
  const TerminalSignal signal = terminal_.take_signal();
  if (signal == TerminalSignal::none) return std::nullopt;
  return OutsideSignal{.number = i32(signal), .is_from_terminal = true};
}

// No shell is there to continue the program, so Ctrl-Z leaves it running, as it does in an orphaned group.
bool SandboxHost::stop(i32 signal) { return signal == i32(TerminalSignal::suspend); }

}  // namespace rex64::host::sandbox
