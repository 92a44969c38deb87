// Terminal requests and job control.
#include "syscalls/files/terminal/terminal.hpp"

#include "syscalls/files/layer.hpp"
#include "syscalls/signal/signals.hpp"

namespace rex64::sys {
namespace {

using abi::Ioctl;
using host::ModeChange;

// struct termios2.
struct ModesWithSpeeds {
  host::TerminalModes modes;
  u32 input_speed = 38400;
  u32 output_speed = 38400;
};

class HostTerminalFile final : public HostFile {
 public:
  HostTerminalFile(Kernel& kernel, const Opened& opened, std::shared_ptr<TerminalDevice> device)
      : HostFile(kernel, opened), device_(std::move(device)) {
    is_output = true;
  }

  std::optional<SysResult> hold_back(Task& task, u32 event) override { return access(task).hold_back(event); }
  SysResult block(Task& task, u32 event) override { return access(task).block(*this, event); }
  SysResult control(Task& task, Ioctl request, u64 argument) override {
    return access(task).control(request, argument);
  }

 private:
  TerminalAccess access(Task& task) const { return {task, device_, *handle_->terminal()}; }

  std::shared_ptr<TerminalDevice> device_;
};

class HostTerminalDevice final : public TerminalDevice, public std::enable_shared_from_this<HostTerminalDevice> {
 public:
  explicit HostTerminalDevice(bool controls_emulator) : controls_emulator_(controls_emulator) {}

  // A confined guest reaches the terminal only if it was given it.
  Result<std::shared_ptr<File>> open(Task& task, const NodeOpening& opening) override {
    const bool is_confined = task.kernel.options().is_confined();
    std::shared_ptr<host::File> opened = handle.lock();
    if (controls_emulator_ && !is_confined) opened = REX64_TRY(file_system(task).open_controlling_terminal());
    if (!opened) return Errno::enxio;
    auto file = std::make_shared<HostTerminalFile>(
        task.kernel, Opened{opened, opening.flags, opening.status, opening.path}, shared_from_this());
    file->is_foreign = is_confined;
    return file;
  }

 private:
  bool controls_emulator_;
};

}  // namespace

Terminals::Terminals(Kernel& kernel) : kernel_(kernel), own_terminal_(std::make_shared<HostTerminalDevice>(true)) {}

std::shared_ptr<TerminalDevice> Terminals::device_of(const std::shared_ptr<host::File>& terminal, u64 number) {
  auto device = terminal->terminal()->is_controlling() ? own_terminal_ : other_host_terminals_[number].lock();
  if (!device) other_host_terminals_[number] = device = std::make_shared<HostTerminalDevice>(false);
  if (device->handle.expired()) device->handle = terminal;
  device->number = number;
  return device;
}

std::shared_ptr<TerminalDevice> Terminals::controlling(Pid session) const {
  const auto found = by_session_.find(session);
  return found == by_session_.end() ? nullptr : found->second;
}

void Terminals::attach(const std::shared_ptr<TerminalDevice>& device, Pid session) {
  by_session_[session] = device;
  device->session = session;
}

void Terminals::detach(Pid session) {
  const auto device = controlling(session);
  if (!device) return;
  device->session = 0;
  device->foreground.reset();
  by_session_.erase(session);
}

void Terminals::end_session(Pid session) {
  const auto device = controlling(session);
  if (device && device->foreground) signal_group(kernel_, *device->foreground, abi::sighup);
  detach(session);
}

std::shared_ptr<File> make_host_terminal_file(Task& task, const Opened& opened) {
  return std::make_shared<HostTerminalFile>(
      task.kernel, opened, task.kernel.files().terminals.device_of(opened.handle, opened.status.special_device));
}

Result<std::shared_ptr<File>> open_controlling_terminal(Task& task, const NodeOpening& opening) {
  const auto device = task.kernel.files().terminals.controlling(task.process.session);
  if (!device) return Errno::enxio;
  return device->open(task, opening);
}

// The call starts again once the job has been continued, or the signal handled.
std::optional<SysResult> TerminalAccess::stop_in_background(abi::Signal signal) const {
  const Pid group = task_.process.group;
  if (side_ == Side::master || !is_controlling() || device_->foreground.value_or(group) == group) return std::nullopt;
  if (is_blocked_or_ignored(task_, signal))
    return signal == abi::sigttin ? std::optional<SysResult>(Errno::eio) : std::nullopt;
  if (task_.kernel.is_orphaned_group(group)) return Errno::eio;
  if (!task_.is_interrupted()) signal_group(task_.kernel, group, signal);
  return task_.park(OnSignal::restart_if_asked, task_.kernel.now());
}

std::optional<SysResult> TerminalAccess::hold_back(u32 event) const {
  if (device_->foreground.value_or(task_.process.group) == task_.process.group) return std::nullopt;
  if (event == abi::pollin) return stop_in_background(abi::sigttin);
  const auto modes = terminal_.modes();
  return modes && (modes->local & abi::tostop) ? stop_in_background(abi::sigttou) : std::nullopt;
}

// With VMIN at zero, a read gives nothing after VTIME tenths of a second.
SysResult TerminalAccess::block(File& file, u32 event) const {
  if (event != abi::pollin) return file.File::block(task_, event);
  const host::TerminalModes modes = REX64_TRY(terminal_.modes());
  if ((modes.local & abi::icanon) || modes.characters[abi::vmin] != 0) return file.File::block(task_, event);
  const Nanoseconds deadline = task_.deadline_after(modes.characters[abi::vtime] * (second / 10));
  if (task_.kernel.now() >= deadline) return 0;
  if (file.has_flag(abi::o_nonblock)) return Errno::eagain;
  file.watch(task_, event);
  return task_.park(OnSignal::restart_if_asked, deadline);
}

SysResult TerminalAccess::set_modes(u64 address, ModeChange when) const {
  if (const auto stopped = stop_in_background(abi::sigttou)) return *stopped;
  return terminal_.set_modes(REX64_TRY(In<host::TerminalModes>(task_.space(), address).load()), when);
}

SysResult TerminalAccess::set_foreground(Pid group) const {
  if (const auto stopped = stop_in_background(abi::sigttou)) {
    return stopped->failed_with(Errno::eio) ? Errno::enotty : *stopped;
  }
  if (group < 0) return Errno::einval;
  if (!is_controlling()) return Errno::enotty;
  if (const std::set<Pid>* const members = task_.kernel.find_group(group)) {
    if (task_.kernel.find_process(*members->begin())->session != device_->session) return Errno::eperm;
    device_->foreground = group;
  } else if (group != 0 && terminal_.foreground_group() == group) {
    device_->foreground.reset();  // A shell hands the terminal back to the job that started the emulator.
  } else {
    return Errno::esrch;
  }
  return 0;
}

SysResult TerminalAccess::take_control(bool by_force) const {
  Terminals& terminals = task_.kernel.files().terminals;
  const Process& process = task_.process;
  if (process.pid != process.session) return Errno::eperm;
  if (is_controlling()) return 0;
  if (terminals.controlling(process.session)) return Errno::eperm;
  if (device_->session && !(by_force && task_.credentials->is_privileged())) return Errno::eperm;
  if (device_->session) terminals.detach(device_->session);
  terminals.attach(device_, process.session);
  device_->foreground = process.group;
  return 0;
}

SysResult TerminalAccess::control(Ioctl request, u64 argument) const {
  emu::AddressSpace& space = task_.space();
  const InOut<i32> number(space, argument);
  const InOut<host::WindowSize> window(space, argument);
  const bool may_see_jobs = is_controlling() || side_ == Side::master;
  switch (request) {
    case Ioctl::tcgets:
      return Out<host::TerminalModes>(space, argument).store(REX64_TRY(terminal_.modes()));
    case Ioctl::tcgets2:
      return Out<ModesWithSpeeds>(space, argument).store({REX64_TRY(terminal_.modes())});
    case Ioctl::tcsets:
    case Ioctl::tcsets2:
      return set_modes(argument, ModeChange::now);
    case Ioctl::tcsetsw:
    case Ioctl::tcsetsw2:
      return set_modes(argument, ModeChange::after_output);
    case Ioctl::tcsetsf:
    case Ioctl::tcsetsf2:
      return set_modes(argument, ModeChange::after_output_dropping_input);
    case Ioctl::tcsbrk:
    case Ioctl::tcsbrkp:
      return terminal_.set_modes(REX64_TRY(terminal_.modes()), ModeChange::after_output);
    case Ioctl::tcxonc:
      return argument > u8(host::Flow::start_input) ? Errno::einval : terminal_.control_flow(host::Flow(argument));
    case Ioctl::tcflsh:
      return argument > u8(host::TerminalQueue::both) ? Errno::einval
                                                      : terminal_.discard(host::TerminalQueue(argument));
    case Ioctl::tiocgwinsz:
      return window.store(REX64_TRY(terminal_.window_size()));
    case Ioctl::tiocswinsz:
      return terminal_.set_window_size(REX64_TRY(window.load()));
    case Ioctl::tiocoutq:
    case Ioctl::tiocgetd:
      return number.store(0);
    case Ioctl::tiocgpgrp:
      return may_see_jobs ? number.store(device_->foreground.value_or(terminal_.foreground_group())) : Errno::enotty;
    case Ioctl::tiocspgrp:
      return set_foreground(REX64_TRY(number.load()));
    case Ioctl::tiocgsid:
      return may_see_jobs && device_->session ? number.store(device_->session) : Errno::enotty;
    case Ioctl::tiocsctty:
      return take_control(argument == 1);
    case Ioctl::tiocnotty:
      if (!is_controlling()) return Errno::enotty;
      if (task_.process.pid == device_->session) task_.kernel.files().terminals.end_session(device_->session);
      return 0;
    default:
      return Errno::enotty;
  }
}

}  // namespace rex64::sys
