// Ties the guests' signals to the host's. The outside sees one process, which stands for the first guest and its job.
#pragma once

#include <optional>

#include "syscalls/abi/signal.hpp"
#include "syscalls/abi/time.hpp"

namespace rex64::sys {

class Kernel;

class OutsideSignals {
 public:
  // Passes on the signals that the emulator has received.
  void forward(Kernel& kernel, Nanoseconds now);
  // No guest can run: if the first process is stopped, so is the emulator. Returns whether it was.
  bool stop_if_idle(Kernel& kernel);
  // We cannot tell whether a signal was for the emulator or its whole group. When one has killed the first process, it
  // also goes to the rest of the group, so that `timeout` leaves no pipeline running.
  void spread_fatal(Kernel& kernel, abi::Signal signal) const;

 private:
  bool stop_emulator(Kernel& kernel);

  abi::SignalSet sent_by_processes_;
  bool is_asked_to_stop_ = false;
  std::optional<Nanoseconds> stop_time_;
};

}  // namespace rex64::sys
