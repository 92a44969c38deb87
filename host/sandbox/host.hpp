// A Host that lives in memory, and asks nothing of the system that it runs on. docs/library.md says what a guest sees.
#pragma once

#include "host/deterministic/fixed_computer.hpp"
#include "host/local_socket.hpp"
#include "host/poller.hpp"
#include "host/sandbox/file_system.hpp"

namespace rex64::host::sandbox {

class SandboxHost final : public deterministic::FixedComputer, Poller {
 public:
  // `busy_time` gives the nanoseconds that the machine's work so far stands for.
  SandboxHost(u64 capacity, CallersTerminal::Screen screen, std::function<i64()> busy_time)
      : FixedComputer(0),
        clock_(std::move(busy_time)),
        terminal_(std::move(screen), first_pid),
        files_(clock_, capacity, terminal_),
        network_(make_local_network(files_, FixedComputer::starting_state().credentials)) {}

  CallersTerminal& terminal() { return terminal_; }
  // Whether the latest wait could never have ended.
  bool take_is_stuck() { return std::exchange(is_stuck_, false); }

  MemoryFileSystem& file_system() override { return files_; }
  Network& network() override { return *network_; }
  Poller& poller() override { return *this; }
  i64 now(Clock clock) override { return clock_.now(clock); }
  std::optional<OutsideSignal> take_signal() override;
  bool stop(i32 signal) override;

 private:
  // It never sleeps, but skips the time.
  void wait(std::span<PollRequest> requests, std::optional<std::chrono::nanoseconds> timeout) override;
  void interrupt() override {}

  deterministic::VirtualClock clock_;
  CallersTerminal terminal_;
  MemoryFileSystem files_;
  std::unique_ptr<Network> network_;
  bool is_stuck_ = false;
};

}  // namespace rex64::host::sandbox
