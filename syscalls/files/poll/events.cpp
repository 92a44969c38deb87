// Descriptors that carry events: eventfd, timerfd, signalfd and pidfd.
#include <charconv>

#include "syscalls/files/calls.hpp"
#include "syscalls/files/poll/waiting.hpp"
#include "syscalls/kernel.hpp"
#include "syscalls/signal/signals.hpp"

namespace rex64::sys {
namespace {

constexpr u32 common_flags = abi::o_cloexec | abi::o_nonblock;

class Eventfd final : public AnonymousFile {
 public:
  Eventfd(Task& task, u32 count, u32 flags)
      : AnonymousFile(task, flags & common_flags, "eventfd"),
        count_(count),
        is_semaphore_(flags & abi::efd_semaphore) {}

  Result<> read(Task&, Buffer& buffer, Offset) override {
    if (buffer.remaining() < sizeof count_) return Errno::einval;
    if (count_ == 0) return Errno::eagain;
    u64 taken = is_semaphore_ ? 1 : count_;
    count_ -= taken;
    ++edges_.output;
    waiters_.wake_all(kernel_);
    return buffer.put(bytes_of(taken));
  }

  Result<> write(Task&, Buffer& buffer, Offset) override {
    u64 added = 0;
    if (buffer.remaining() < sizeof added) return Errno::einval;
    REX64_TRY(Buffer(buffer).take(bytes_of(added)));
    if (added > largest) return Errno::einval;
    if (added > largest - count_) return Errno::eagain;
    buffer.advance(sizeof added);
    count_ += added;
    ++edges_.input;
    waiters_.wake_all(kernel_);
    return {};
  }

  u32 ready(Task&) override { return (count_ > 0 ? abi::pollin : 0) | (count_ < largest ? abi::pollout : 0); }
  Edges edges(Task&) override { return edges_; }
  Nanoseconds watch(Task& task, u32) override {
    waiters_.add(task);
    return never;
  }

 private:
  static constexpr u64 largest = ~u64{1};

  u64 count_;
  bool is_semaphore_;
  Edges edges_;
  WaitQueue waiters_;
};

SysResult sys_eventfd2(Task& task, u32 count, u32 flags) {
  if (flags & ~(common_flags | abi::efd_semaphore)) return Errno::einval;
  return add_descriptor(task, std::make_shared<Eventfd>(task, count, flags), flags);
}

SysResult sys_eventfd(Task& task, u32 count) { return sys_eventfd2(task, count, 0); }

// Nothing runs when it expires: the expirations are worked out whenever somebody looks.
class Timerfd final : public AnonymousFile {
 public:
  Timerfd(Task& task, bool is_realtime, u32 flags) : AnonymousFile(task, flags, "timerfd"), is_realtime_(is_realtime) {}

  abi::Itimerspec setting() {
    const Nanoseconds now = catch_up();
    return {abi::Timespec::from(interval_), abi::Timespec::from(next_ == never ? 0 : next_ - now)};
  }

  void set(Nanoseconds value, Nanoseconds interval, bool is_absolute) {
    const Nanoseconds now = kernel_.now();
    const Nanoseconds delay = is_absolute ? value - (is_realtime_ ? kernel_.realtime() : now) : value;
    next_ = value == 0 ? never : later(now, delay);
    interval_ = interval;
    unread_ = 0;
    waiters_.wake_all(kernel_);
  }

  Result<> read(Task& task, Buffer& buffer, Offset) override {
    if (buffer.remaining() < sizeof unread_) return Errno::einval;
    if (!ready(task)) return Errno::eagain;
    u64 expirations = std::exchange(unread_, 0);
    waiters_.wake_all(kernel_);
    return buffer.put(bytes_of(expirations));
  }

  u32 ready(Task&) override {
    catch_up();
    return unread_ ? abi::pollin : 0;
  }
  Edges edges(Task&) override { return edges_; }
  Nanoseconds watch(Task& task, u32) override {
    waiters_.add(task);
    return unread_ ? never : next_;
  }

 private:
  Nanoseconds catch_up() {
    const Nanoseconds now = kernel_.now();
    if (now < next_) return now;
    const i64 expirations = interval_ ? (now - next_) / interval_ + 1 : 1;
    next_ = interval_ ? later(next_ + (expirations - 1) * interval_, interval_) : never;
    edges_.input += unread_ == 0;
    unread_ += u64(expirations);
    return now;
  }

  bool is_realtime_;
  Nanoseconds next_ = never;
  Nanoseconds interval_ = 0;
  u64 unread_ = 0;
  Edges edges_;
  WaitQueue waiters_;
};

SysResult sys_timerfd_create(Task& task, abi::ClockId clock, u32 flags) {
  const bool is_realtime = clock == abi::ClockId::realtime;
  if (!is_realtime && clock != abi::ClockId::monotonic && clock != abi::ClockId::boottime) return Errno::einval;
  if (flags & ~common_flags) return Errno::einval;
  return add_descriptor(task, std::make_shared<Timerfd>(task, is_realtime, flags), flags);
}

SysResult sys_timerfd_settime(Task& task, Fd fd, u32 flags, In<abi::Itimerspec> wanted, Out<abi::Itimerspec> previous) {
  const abi::Itimerspec setting = REX64_TRY(wanted.load());
  const Nanoseconds value = REX64_TRY(setting.value.nanoseconds());
  const Nanoseconds interval = REX64_TRY(setting.interval.nanoseconds());
  if (flags & ~(abi::tfd_timer_abstime | abi::tfd_timer_cancel_on_set)) return Errno::einval;
  Timerfd& timer = *REX64_TRY(file_of<Timerfd>(task, fd, Errno::einval));
  const abi::Itimerspec before = timer.setting();
  timer.set(value, interval, flags & abi::tfd_timer_abstime);
  return previous.store_unless_null(before);
}

SysResult sys_timerfd_gettime(Task& task, Fd fd, Out<abi::Itimerspec> setting) {
  return setting.store(REX64_TRY(file_of<Timerfd>(task, fd, Errno::einval))->setting());
}

abi::SignalfdSiginfo to_record(const abi::Siginfo& info) {
  abi::SignalfdSiginfo record{.signal = info.signal, .error = info.error, .code = info.code};
  if (info.code == abi::code::timer) {
    record.timer = info.pid;
    record.overruns = info.uid;
  } else {
    record.pid = info.pid;
    record.uid = info.uid;
  }
  if (info.signal == abi::sigchld && info.code > 0) {
    record.status = i32(info.value);
    record.user_time = info.user_time;
    record.system_time = info.system_time;
  } else {
    record.integer = i32(info.value);
    record.pointer = info.value;
  }
  return record;
}

// It gives the signals of whichever thread reads it.
class Signalfd final : public AnonymousFile {
 public:
  Signalfd(Task& task, abi::SignalSet mask, u32 flags) : AnonymousFile(task, flags, "signalfd"), mask_(mask) {}

  void set_mask(Task& task, abi::SignalSet mask) {
    mask_ = mask;
    task.process.signal_waiters.wake_all(kernel_);
  }

  Result<> read(Task& task, Buffer& buffer, Offset) override {
    if (buffer.remaining() < sizeof(abi::SignalfdSiginfo)) return Errno::einval;
    while (buffer.remaining() >= sizeof(abi::SignalfdSiginfo)) {
      const auto info = take_signal(task, mask_);
      if (!info) return Errno::eagain;
      ++signals_read_;
      abi::SignalfdSiginfo record = to_record(*info);
      REX64_TRY(buffer.put(bytes_of(record)));
    }
    return {};
  }

  u32 ready(Task& task) override { return (task.pending_signals() & mask_).is_empty() ? 0 : abi::pollin; }
  Edges edges(Task& task) override { return {signals_read_ + task.pending.count() + task.process.pending.count()}; }
  Nanoseconds watch(Task& task, u32) override {
    task.process.signal_waiters.add(task);
    return never;
  }

 private:
  abi::SignalSet mask_;
  u64 signals_read_ = 0;
};

SysResult sys_signalfd4(Task& task, Fd fd, In<abi::SignalSet> signals, u64 size, u32 flags) {
  if (size != sizeof(abi::SignalSet) || (flags & ~common_flags)) return Errno::einval;
  const abi::SignalSet mask = REX64_TRY(signals.load()) - abi::unblockable_signals;
  if (fd.number == -1) return add_descriptor(task, std::make_shared<Signalfd>(task, mask, flags), flags);
  REX64_TRY(file_of<Signalfd>(task, fd, Errno::einval))->set_mask(task, mask);
  return fd.number;
}

SysResult sys_signalfd(Task& task, Fd fd, In<abi::SignalSet> signals, u64 size) {
  return sys_signalfd4(task, fd, signals, size, 0);
}

class PidFile final : public AnonymousFile {
 public:
  PidFile(Task& task, Pid pid, u32 flags) : AnonymousFile(task, flags, "pidfd"), pid_(pid) {}

  Pid pid() const { return pid_; }

  u32 ready(Task&) override {
    const Process* const process = kernel_.find_process(pid_);
    return !process ? abi::poll_readable | abi::pollhup : process->is_zombie() ? abi::poll_readable : 0;
  }
  Nanoseconds watch(Task& task, u32) override {
    if (Process* const process = kernel_.find_process(pid_)) process->exit_waiters.add(task);
    return never;
  }

 private:
  Pid pid_;
};

SysResult sys_pidfd_getfd(Task& task, Fd pidfd, Fd theirs, u32 flags) {
  if (flags) return Errno::einval;
  const Process* const process = task.kernel.find_process(REX64_TRY(find_pidfd(task, pidfd.number)).pid);
  if (!process || process->is_zombie()) return Errno::esrch;
  Task& other = *task.kernel.find_task(*process->threads.begin());
  if (!task.credentials->is_privileged() && task.credentials->user != other.credentials->user) return Errno::eperm;
  return add_descriptor(task, REX64_TRY(any_file_of(other, theirs)), abi::o_cloexec);
}

constexpr Syscall event_rows[] = {
    row<sys_signalfd>(282, "signalfd"),
    row<sys_timerfd_create>(283, "timerfd_create"),
    row<sys_eventfd>(284, "eventfd"),
    row<sys_timerfd_settime>(286, "timerfd_settime").except("A timer does not notice the host's clock being set."),
    row<sys_timerfd_gettime>(287, "timerfd_gettime"),
    row<sys_signalfd4>(289, "signalfd4"),
    row<sys_eventfd2>(290, "eventfd2"),
    row<sys_pidfd_getfd>(438, "pidfd_getfd"),
};

}  // namespace

Syscalls event_calls() { return event_rows; }

Result<i32> open_pidfd(Task& task, Pid pid, bool is_nonblocking) {
  return add_descriptor(task, std::make_shared<PidFile>(task, pid, is_nonblocking ? abi::o_nonblock : 0),
                        abi::o_cloexec);
}

Result<Pidfd> find_pidfd(Task& task, i32 descriptor) {
  // A process's folder in /proc names it too.
  constexpr std::string_view proc = "/proc/";
  if (const std::string name = REX64_TRY(file_of(task, {descriptor}))->name(); name.starts_with(proc)) {
    Pid pid = 0;
    const char* const end = name.data() + name.size();
    if (std::from_chars(name.data() + proc.size(), end, pid).ptr == end && pid > 0) return Pidfd{pid};
  }
  const PidFile& file = *REX64_TRY(file_of<PidFile>(task, {descriptor}, Errno::ebadf));
  return Pidfd{file.pid(), file.has_flag(abi::o_nonblock)};
}

}  // namespace rex64::sys
