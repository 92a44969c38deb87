// What descriptors of the host's terminals and of pseudo-terminals have in common.
#pragma once

#include "host/terminal.hpp"
#include "syscalls/files/host_file.hpp"
#include "syscalls/files/terminal/terminals.hpp"

namespace rex64::sys {

// One call's access to a terminal.
class TerminalAccess {
 public:
  enum class Side : u8 { program, master };

  TerminalAccess(Task& task, std::shared_ptr<TerminalDevice> device, host::Terminal& terminal,
                 Side side = Side::program)
      : task_(task), device_(std::move(device)), terminal_(terminal), side_(side) {}

  // These are File's methods of the same names.
  std::optional<SysResult> hold_back(u32 event) const;
  SysResult block(File& file, u32 event) const;
  SysResult control(abi::Ioctl request, u64 argument) const;

 private:
  bool is_controlling() const { return device_->session != 0 && device_->session == task_.process.session; }
  std::optional<SysResult> stop_in_background(abi::Signal signal) const;
  SysResult set_modes(u64 address, host::ModeChange when) const;
  SysResult set_foreground(Pid group) const;
  SysResult take_control(bool by_force) const;

  Task& task_;
  std::shared_ptr<TerminalDevice> device_;
  host::Terminal& terminal_;
  Side side_;
};

std::shared_ptr<File> make_host_terminal_file(Task& task, const Opened& opened);

// /dev/tty, /dev/ptmx and /dev/pts/N.
Result<std::shared_ptr<File>> open_controlling_terminal(Task& task, const NodeOpening& opening);
Result<std::shared_ptr<File>> open_pty_master(Task& task, const NodeOpening& opening);
std::optional<Node> find_pty(Task& task, u32 number);

}  // namespace rex64::sys
