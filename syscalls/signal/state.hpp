// What threads and processes remember about signals.
#pragma once

#include <map>

#include "syscalls/abi/signal.hpp"

namespace rex64::sys {

// Threads share this, and so do processes cloned with CLONE_SIGHAND.
struct SignalActions {
  std::array<abi::Sigaction, abi::sigrtmax> actions{};

  abi::Sigaction& operator[](abi::Signal signal) { return actions[signal - 1]; }
  // Ignored signals stay ignored; the rest go back to their defaults.
  void forget_handlers();
};

// Signals that were sent and not yet taken.
class PendingSignals {
 public:
  abi::SignalSet set() const { return set_; }
  u64 count() const { return queue_.size(); }

  void add(const abi::Siginfo& info);
  abi::Siginfo take(abi::Signal signal);
  void discard(abi::SignalSet signals);
  // The signal of a POSIX timer, if it is still here.
  abi::Siginfo* find_timer(abi::Signal signal, i32 timer);

 private:
  abi::SignalSet set_;
  std::multimap<abi::Signal, abi::Siginfo> queue_;  // Equal keys stay in order of arrival.
};

}  // namespace rex64::sys
