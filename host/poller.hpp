// The one place where the emulator waits for the host.
#pragma once

#include <chrono>

#include "host/file.hpp"

namespace rex64::host {

struct PollRequest {
  File* file = nullptr;
  u32 events = 0;  // Errors and hang-ups are reported whether or not they are asked for.
  u32 ready = 0;
};

class Poller {
 public:
  virtual ~Poller() = default;
  // Fills in `ready` for every request. It may return early with none. Without a timeout it can wait for ever.
  virtual void wait(std::span<PollRequest> requests, std::optional<std::chrono::nanoseconds> timeout) = 0;
  // Ends the current wait, or else the next one whose timeout is not zero. Safe in a signal handler or another thread.
  virtual void interrupt() = 0;
};

}  // namespace rex64::host
