// Pseudo-terminals. They are ours, because a Ctrl-C written to one must reach a job that the host knows nothing of.
#include "host/line_discipline.hpp"
#include "syscalls/files/layer.hpp"
#include "syscalls/files/terminal/terminal.hpp"
#include "syscalls/signal/signals.hpp"

namespace rex64::sys {

using host::LineDiscipline;

class Pty final : public TerminalDevice, public host::Terminal, public std::enable_shared_from_this<Pty> {
 public:
  // Beyond the numbers of the host's own, which share /dev/pts.
  static constexpr u32 first_index = 4096;

  Pty(Task& task, u32 free_index)
      : charge(task.kernel.memory(), LineDiscipline::most_memory),
        status(make_status(task, abi::s_ifchr | 0620)),
        index(free_index),
        kernel_(task.kernel) {
    constexpr u32 slave_major = 136;
    number = status.special_device = abi::device_number(slave_major, index);
    status.block_size = 1024;
  }

  Result<std::shared_ptr<File>> open(Task& task, const NodeOpening& opening) override;

  Result<host::TerminalModes> modes() override { return discipline.modes(); }
  Result<> set_modes(const host::TerminalModes& modes, host::ModeChange when) override {
    if (when == host::ModeChange::after_output_dropping_input) discipline.discard_input();
    discipline.set_modes(modes);
    announce_change();
    return {};
  }
  Result<host::WindowSize> window_size() override { return window_; }
  Result<> set_window_size(host::WindowSize size) override {
    if (std::exchange(window_, size) != size) signal_foreground(abi::sigwinch);
    return {};
  }
  Result<> discard(host::TerminalQueue queue) override {
    if (queue != host::TerminalQueue::output) discipline.discard_input();
    announce_change();
    return {};
  }
  Result<> control_flow(host::Flow flow) override {
    if (flow == host::Flow::stop_output || flow == host::Flow::start_output) {
      discipline.set_stopped(flow == host::Flow::stop_output);
    } else {
      discipline.print(discipline.modes().characters[flow == host::Flow::stop_input ? abi::vstop : abi::vstart]);
    }
    announce_change();
    return {};
  }
  bool is_controlling() override { return false; }
  i32 foreground_group() override { return 0; }

  void signal_foreground(abi::Signal signal) {
    if (foreground && signal != abi::no_signal) signal_group(kernel_, *foreground, signal);
  }

  void hang_up() {
    has_master = false;
    kernel_.files().terminals.ptys.erase(index);
    if (Process* const leader = session ? kernel_.find_process(session) : nullptr) {
      for (const abi::Signal signal : {abi::sighup, abi::sigcont}) {
        std::ignore = signal_process(kernel_, *leader, abi::Siginfo::from_kernel(signal));
      }
    }
    announce_change();
  }

  void announce_change() {
    ++changes;
    waiters.wake_all(kernel_);
  }

  std::string path() const { return "/dev/pts/" + std::to_string(index); }

  Charge charge;
  LineDiscipline discipline;
  host::FileStatus status;
  u32 index;
  bool is_locked = true;
  bool has_master = true;
  std::optional<u32> slaves;  // Nothing until one has been opened.
  u64 changes = 0;
  WaitQueue waiters;

 private:
  Kernel& kernel_;
  host::WindowSize window_;
};

namespace {

class PtyEnd : public File {
 public:
  PtyEnd(Kernel& kernel, std::shared_ptr<Pty> pty, const NodeOpening& opening)
      : File(kernel, opening.flags, opening.status, opening.path), pty_(std::move(pty)) {}

  Edges edges(Task&) override { return {pty_->changes, pty_->changes}; }
  Nanoseconds watch(Task& task, u32) override {
    pty_->waiters.add(task);
    return never;
  }

 protected:
  // Hands over a byte at a time for as long as `has_room`.
  Result<> feed(Buffer& buffer, bool (LineDiscipline::*has_room)() const, auto take) {
    for (u8 byte = 0; buffer.remaining() > 0; take(byte)) {
      if (!(pty_->discipline.*has_room)()) return Errno::eagain;
      REX64_TRY(buffer.take(bytes_of(byte)));
      pty_->announce_change();
    }
    return {};
  }

  std::shared_ptr<Pty> pty_;
};

class PtySlave final : public PtyEnd {
 public:
  PtySlave(Kernel& kernel, std::shared_ptr<Pty> pty, const NodeOpening& opening)
      : PtyEnd(kernel, std::move(pty), opening) {
    pty_->slaves = pty_->slaves.value_or(0) + 1;
  }
  ~PtySlave() override {
    if (--*pty_->slaves == 0) pty_->announce_change();
  }

  Result<> read(Task&, Buffer& buffer, Offset) override {
    if (!pty_->has_master || buffer.remaining() == 0) return {};
    if (!pty_->discipline.has_input(buffer.remaining())) return Errno::eagain;
    const u64 before = buffer.done();
    const auto result = buffer.put(bytes_in(pty_->discipline.next_input()));
    pty_->discipline.drop_input(buffer.done() - before);
    pty_->announce_change();
    return result;
  }

  Result<> write(Task&, Buffer& buffer, Offset) override {
    if (!pty_->has_master) return Errno::eio;
    return feed(buffer, &LineDiscipline::has_room_for_output, [&](u8 byte) { pty_->discipline.print(byte); });
  }

  u32 ready(Task&) override {
    if (!pty_->has_master) return abi::poll_readable | abi::poll_writable | abi::poll_always;
    return (pty_->discipline.has_input() ? abi::poll_readable : 0) |
           (pty_->discipline.has_room_for_output() ? abi::poll_writable : 0);
  }

  Result<u64> readable_bytes() override { return pty_->discipline.input_size(); }
  std::optional<SysResult> hold_back(Task& task, u32 event) override { return access(task).hold_back(event); }
  SysResult block(Task& task, u32 event) override { return access(task).block(*this, event); }
  SysResult control(Task& task, abi::Ioctl request, u64 argument) override {
    return pty_->has_master ? access(task).control(request, argument) : Errno::eio;
  }
  Result<std::shared_ptr<File>> reopen(Task& task, u32 flags) override {
    return pty_->open(task, {flags, own_status(), name()});
  }

 private:
  TerminalAccess access(Task& task) const { return {task, pty_, *pty_}; }
};

class PtyMaster final : public PtyEnd {
 public:
  using PtyEnd::PtyEnd;
  ~PtyMaster() override { pty_->hang_up(); }

  Result<> read(Task&, Buffer& buffer, Offset) override {
    std::string& screen = pty_->discipline.screen();
    if (screen.empty() && buffer.remaining() > 0) return pty_->slaves == 0U ? Errno::eio : Errno::eagain;
    pty_->announce_change();
    const u64 before = buffer.done();
    const auto result = buffer.put(bytes_in(screen));
    screen.erase(0, buffer.done() - before);
    return result;
  }

  Result<> write(Task&, Buffer& buffer, Offset) override {
    return feed(buffer, &LineDiscipline::has_room_for_keys,
                [&](u8 key) { pty_->signal_foreground(abi::Signal{u8(pty_->discipline.press(key))}); });
  }

  u32 ready(Task&) override {
    return (pty_->discipline.screen().empty() ? 0 : abi::poll_readable) |
           (pty_->discipline.has_room_for_keys() ? abi::poll_writable : 0) | (pty_->slaves == 0U ? abi::pollhup : 0);
  }

  Result<u64> readable_bytes() override { return pty_->discipline.screen().size(); }

  SysResult control(Task& task, abi::Ioctl request, u64 argument) override {
    const InOut<u32> number(task.space(), argument);
    switch (request) {
      case abi::Ioctl::tiocgptn:
        return number.store(pty_->index);
      case abi::Ioctl::tiocsptlck:
        pty_->is_locked = REX64_TRY(number.load()) != 0;
        return 0;
      case abi::Ioctl::tiocgptpeer: {
        const u32 flags = u32(argument) & (abi::o_accmode | abi::o_noctty | abi::o_nonblock | abi::o_cloexec);
        return add_descriptor(task, REX64_TRY(pty_->open(task, {flags, pty_->status, pty_->path()})), flags);
      }
      default:
        return TerminalAccess(task, pty_, *pty_, TerminalAccess::Side::master).control(request, argument);
    }
  }
};

}  // namespace

Result<std::shared_ptr<File>> Pty::open(Task& task, const NodeOpening& opening) {
  if (is_locked || !has_master) return Errno::eio;
  // A session's leader takes the first free terminal that it opens.
  if (!(opening.flags & abi::o_noctty) && File::reads(opening.flags)) {
    std::ignore = TerminalAccess(task, shared_from_this(), *this).control(abi::Ioctl::tiocsctty, 0);
  }
  return std::make_shared<PtySlave>(kernel_, shared_from_this(), opening);
}

Result<std::shared_ptr<File>> open_pty_master(Task& task, const NodeOpening& opening) {
  auto& ptys = task.kernel.files().terminals.ptys;
  u32 index = Pty::first_index;
  while (ptys.contains(index)) ++index;
  if (index == 2 * Pty::first_index) return Errno::enospc;
  const auto pty = std::make_shared<Pty>(task, index);
  ptys[index] = pty;
  return std::make_shared<PtyMaster>(task.kernel, pty, opening);
}

std::optional<Node> find_pty(Task& task, u32 number) {
  const auto& ptys = task.kernel.files().terminals.ptys;
  const auto found = ptys.find(number);
  if (found == ptys.end()) return std::nullopt;
  const auto pty = found->second.lock();
  return Node{.status = pty->status,
              .open = [pty](Task& opener, const NodeOpening& opening) { return pty->open(opener, opening); }};
}

}  // namespace rex64::sys
