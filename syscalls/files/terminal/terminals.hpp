// A machine's terminals, and which session each one controls.
#pragma once

#include <map>

#include "syscalls/files/proc/tree.hpp"

namespace rex64::sys {

class Pty;

// The host sees one process, so job control is ours even on the host's terminal.
class TerminalDevice {
 public:
  virtual ~TerminalDevice() = default;
  // As /dev/tty.
  virtual Result<std::shared_ptr<File>> open(Task& task, const NodeOpening& opening) = 0;

  Pid session = 0;
  std::optional<Pid> foreground;  // Until a guest sets it, the host's terminal has the host's.
  u64 number = 0;
  std::weak_ptr<host::File> handle;  // A descriptor of it, if it is the host's.
};

class Terminals {
 public:
  explicit Terminals(Kernel& kernel);

  // The terminal that controls the emulator starts out controlling the first session.
  void attach_host_terminal(Pid session) { attach(own_terminal_, session); }
  std::optional<Pid> host_foreground() const { return own_terminal_->foreground; }
  std::shared_ptr<TerminalDevice> device_of(const std::shared_ptr<host::File>& terminal, u64 number);

  std::shared_ptr<TerminalDevice> controlling(Pid session) const;
  void attach(const std::shared_ptr<TerminalDevice>& device, Pid session);
  void detach(Pid session);
  // Its leader has gone, or has given the terminal up.
  void end_session(Pid session);

  std::map<u32, std::weak_ptr<Pty>> ptys;  // By number, while their masters are open.

 private:
  Kernel& kernel_;
  std::shared_ptr<TerminalDevice> own_terminal_;
  std::map<u64, std::weak_ptr<TerminalDevice>> other_host_terminals_;
  std::map<Pid, std::shared_ptr<TerminalDevice>> by_session_;
};

}  // namespace rex64::sys
