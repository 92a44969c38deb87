// Queues of pending signals, and tables of actions.
#include "syscalls/signal/state.hpp"

namespace rex64::sys {

void SignalActions::forget_handlers() {
  for (abi::Sigaction& action : actions) {
    action = {.handler = action.has_handler() ? abi::Sigaction::by_default : action.handler};
  }
}

void PendingSignals::add(const abi::Siginfo& info) {
  queue_.emplace(info.signal, info);
  set_.add(info.signal);
}

abi::Siginfo PendingSignals::take(abi::Signal signal) {
  const abi::Siginfo info = queue_.extract(queue_.lower_bound(signal)).mapped();
  if (!queue_.contains(signal)) set_ = set_ - abi::SignalSet::of({signal});
  return info;
}

void PendingSignals::discard(abi::SignalSet signals) {
  if ((set_ & signals).is_empty()) return;
  std::erase_if(queue_, [&](const auto& entry) { return signals.has(entry.first); });
  set_ = set_ - signals;
}

abi::Siginfo* PendingSignals::find_timer(abi::Signal signal, i32 timer) {
  for (auto [it, end] = queue_.equal_range(signal); it != end; ++it) {
    if (it->second.code == abi::code::timer && it->second.pid == timer) return &it->second;
  }
  return nullptr;
}

}  // namespace rex64::sys
