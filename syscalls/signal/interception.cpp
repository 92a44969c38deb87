// A signal that is given back goes through the thread's queue again.
#include "syscalls/signal/interception.hpp"

#include <algorithm>

#include "syscalls/kernel.hpp"
#include "syscalls/signal/signals.hpp"

namespace rex64::sys {
namespace {

auto same_as(const Task& task, abi::Signal signal) {
  return [tid = task.tid, signal](const TakenSignal& other) { return other.tid == tid && other.info.signal == signal; };
}

}  // namespace

std::optional<TakenSignal> Interception::screen(Task& task, const TakenSignal& signal) {
  if (const auto given = std::ranges::find_if(given_, same_as(task, signal.info.signal)); given != given_.end()) {
    const TakenSignal original = *given;
    given_.erase(given);
    return original;
  }
  is_withholding_ = false;
  if (task.kernel.observer()) task.kernel.observer()->on_signal(task, signal.info, signal.fault.has_value());
  if (!is_withholding_) return signal;
  withheld_ = signal;
  return std::nullopt;
}

void Interception::give(Task& task, abi::Signal signal) {
  const auto is_same = same_as(task, signal);
  const TakenSignal given = is_same(withheld_) ? std::exchange(withheld_, {}) : TakenSignal{task.tid, {signal}};
  if (given.fault) {
    force_signal(task, given.info);
  } else {
    signal_thread(task, given.info);
  }
  if (task.pending.set().has(signal) && std::ranges::none_of(given_, is_same)) given_.push_back(given);
}

}  // namespace rex64::sys
