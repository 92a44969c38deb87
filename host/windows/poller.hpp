// Waiting on Windows. Only sockets can be polled: helper threads watch the rest, and interrupt the wait.
#pragma once

#include <atomic>

#include "host/host.hpp"
#include "host/poller.hpp"
#include "host/terminal.hpp"
#include "host/windows/system.hpp"

namespace rex64::host {

// Helper threads may outlive the machine, so they share in owning this.
class WindowsPoller final : public Poller {
 public:
  WindowsPoller();
  WindowsPoller(const WindowsPoller&) = delete;
  WindowsPoller& operator=(const WindowsPoller&) = delete;
  ~WindowsPoller() override;

  void wait(std::span<PollRequest> requests, std::optional<std::chrono::nanoseconds> timeout) override;
  void interrupt() override;

  void raise(TerminalSignal signal);  // From any thread.
  std::optional<OutsideSignal> take_signal();

 private:
  void sleep(std::chrono::nanoseconds time);
  void sleep_on_sockets(std::vector<WSAPOLLFD> sockets, std::chrono::nanoseconds time);

  Handle interruption_;
  Handle timer_;
  std::atomic<SOCKET> doorbell_ = INVALID_SOCKET;  // Sends to itself, since nothing else ends a wait for sockets.
  std::atomic<u64> signals_ = 0;
};

}  // namespace rex64::host
