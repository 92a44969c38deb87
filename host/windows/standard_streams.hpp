// Standard input, output and error, whether they are files, pipes or the console.
#pragma once

#include "host/file_system.hpp"
#include "host/windows/console.hpp"
#include "host/windows/inode.hpp"
#include "host/windows/pipes.hpp"

namespace rex64::host {

class StandardStreams {
 public:
  StandardStreams(Role role, const std::shared_ptr<WindowsPoller>& poller)
      : role_(role), poller_(poller), courier_(poller) {}

  std::vector<InheritedFile> inherit(const std::shared_ptr<Inodes>& inodes);
  Result<std::unique_ptr<File>> open_console();

  bool has_output_under_way() const { return !courier_.is_idle(); }
  void restore_console();

 private:
  Result<InheritedFile> adopt(int number, HANDLE handle, const std::shared_ptr<Inodes>& inodes);

  Role role_;
  std::shared_ptr<WindowsPoller> poller_;
  Courier courier_;
  std::shared_ptr<Console> console_;
};

}  // namespace rex64::host
