// The pipes and devices that a process is started with. Windows cannot poll them, so helper threads do the waiting.
#pragma once

#include "host/file.hpp"
#include "host/windows/poller.hpp"

namespace rex64::host {

std::unique_ptr<File> make_incoming_pipe(Handle handle, const FileStatus& status,
                                         std::shared_ptr<WindowsPoller> poller);

// Carries one write at a time, for all outgoing pipes: standard output and error are often one, and must keep order.
class Courier {
 public:
  explicit Courier(std::shared_ptr<WindowsPoller> poller);
  Courier(const Courier&) = delete;
  Courier& operator=(const Courier&) = delete;
  ~Courier();

  std::unique_ptr<File> make_pipe(Handle handle, const FileStatus& status);
  bool is_idle() const;

  struct State;

 private:
  std::shared_ptr<State> state_;
};

}  // namespace rex64::host
