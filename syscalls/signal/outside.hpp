// Ties the guests' signals to the host's. The outside sees one process, which stands for the first guest and its job.
#pragma once

#include <optional>

#include "syscalls/abi/time.hpp"

namespace rex64::sys {

class Kernel;

class OutsideSignals {
 public:
  // Passes on the signals that the emulator has received.
  void forward(Kernel& kernel, Nanoseconds now);
  // No guest can run: if the first process is stopped, so is the emulator. Returns whether it was.
  bool stop_if_idle(Kernel& kernel);

 private:
  bool stop_emulator(Kernel& kernel);

  std::optional<Nanoseconds> stop_time_;
};

}  // namespace rex64::sys
