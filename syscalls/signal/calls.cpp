// The syscalls that set a thread's actions and mask, and that wait for signals.
#include "syscalls/kernel.hpp"
#include "syscalls/signal/signals.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

using abi::SignalSet;

constexpr u64 known_action_flags = 0xdc00'0807;

SysResult sys_rt_sigaction(Task& task, abi::Signal signal, In<abi::Sigaction> action, Out<abi::Sigaction> old_action,
                           u64 set_size) {
  if (set_size != sizeof(SignalSet)) return Errno::einval;
  const auto wanted = REX64_TRY(action.load_unless_null());
  if (!is_valid(signal) || (wanted && abi::unblockable_signals.has(signal))) return Errno::einval;
  abi::Sigaction& installed = (*task.process.actions)[signal];
  const abi::Sigaction old = installed;
  if (wanted) {
    installed = {wanted->handler, wanted->flags & known_action_flags, wanted->restorer,
                 wanted->mask - abi::unblockable_signals};
    if (is_ignored(task.process, signal)) discard_signals(task.kernel, task.process, SignalSet::of({signal}));
  }
  return old_action.store_unless_null(old);
}

SysResult sys_rt_sigprocmask(Task& task, abi::MaskChange change, In<SignalSet> set, Out<SignalSet> old_set,
                             u64 set_size) {
  if (set_size != sizeof(SignalSet)) return Errno::einval;
  const SignalSet old = task.blocked;
  if (const auto signals = REX64_TRY(set.load_unless_null())) {
    switch (change) {
      case abi::MaskChange::block:
        set_signal_mask(task, old | *signals);
        break;
      case abi::MaskChange::unblock:
        set_signal_mask(task, old - *signals);
        break;
      case abi::MaskChange::set:
        set_signal_mask(task, *signals);
        break;
      default:
        return Errno::einval;
    }
  }
  return old_set.store_unless_null(old);
}

SysResult sys_rt_sigpending(Task& task, OutBytes set, u64 set_size) {
  if (set_size > sizeof(SignalSet)) return Errno::einval;
  const auto bytes = std::bit_cast<std::array<u8, sizeof(SignalSet)>>(task.pending_signals() & task.blocked);
  return set.store_all(std::span{bytes}.first(set_size));
}

SysResult sys_pause(Task& task) { return task.park(OnSignal::fail); }

SysResult sys_rt_sigsuspend(Task& task, In<SignalSet> mask, u64 set_size) {
  if (set_size != sizeof(SignalSet)) return Errno::einval;
  block_signals_during_call(task, REX64_TRY(mask.load()));
  return task.park(OnSignal::fail);
}

SysResult sys_rt_sigtimedwait(Task& task, In<SignalSet> set, Out<abi::Siginfo> info, In<abi::Timespec> timeout,
                              u64 set_size) {
  if (set_size != sizeof(SignalSet)) return Errno::einval;
  const SignalSet wanted = REX64_TRY(set.load()) - abi::unblockable_signals;
  const auto limit = REX64_TRY(timeout.load_unless_null());
  const Nanoseconds deadline = task.deadline_after(limit ? REX64_TRY(limit->nanoseconds()) : never);
  if (const auto taken = take_signal(task, wanted)) {
    REX64_TRY(info.store_unless_null(*taken));
    return i32{taken->signal};
  }
  if (task.kernel.now() >= deadline) return Errno::eagain;
  return task.park(task.process.signal_waiters, OnSignal::fail, deadline);
}

// Parked calls resume on their own, so there is never one to restart.
SysResult sys_restart_syscall(Task& /*task*/) { return Errno::eintr; }

constexpr Syscall signal_rows[] = {
    row<sys_rt_sigaction>(13, "rt_sigaction"),
    row<sys_rt_sigprocmask>(14, "rt_sigprocmask"),
    row<sys_pause>(34, "pause"),
    row<sys_rt_sigpending>(127, "rt_sigpending"),
    row<sys_rt_sigtimedwait>(128, "rt_sigtimedwait"),
    row<sys_rt_sigsuspend>(130, "rt_sigsuspend"),
    row<sys_restart_syscall>(219, "restart_syscall"),
};

}  // namespace

Syscalls signal_syscalls() { return signal_rows; }

}  // namespace rex64::sys
