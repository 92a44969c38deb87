// The syscalls that send signals.
#include "syscalls/files/files.hpp"
#include "syscalls/kernel.hpp"
#include "syscalls/signal/signals.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

abi::Siginfo sent_by(const Task& task, abi::Signal signal, i32 code) {
  return {.signal = signal, .code = code, .pid = task.process.pid, .uid = task.credentials->user.real};
}

Result<> check_permission(const Task& sender, const Process& target, abi::Signal signal) {
  if (signal != abi::no_signal && !is_valid(signal)) return Errno::einval;
  const host::Ids& mine = sender.credentials->user;
  const host::Ids& theirs = target.credentials->user;
  const auto owns = [&](Uid uid) { return uid == theirs.real || uid == theirs.saved; };
  const bool continues_own_job = signal == abi::sigcont && sender.process.session == target.session;
  if (sender.credentials->is_privileged() || owns(mine.real) || owns(mine.effective) || continues_own_job) return {};
  return Errno::eperm;
}

// A thread's id also names its process.
Result<> send_to_process(Task& sender, Pid pid, const abi::Siginfo& info) {
  Task* const thread = sender.kernel.find_task(pid);
  Process* const target = thread ? &thread->process : sender.kernel.find_process(pid);
  if (!target) return Errno::esrch;
  REX64_TRY(check_permission(sender, *target, info.signal));
  if (info.signal != abi::no_signal && !signal_process(sender.kernel, *target, info)) return Errno::eagain;
  return {};
}

Result<> send_to_thread(Task& sender, std::optional<Pid> pid, Pid tid, const abi::Siginfo& info) {
  if (tid <= 0 || pid.value_or(1) <= 0) return Errno::einval;
  Task* const thread = sender.kernel.find_task(tid);
  // A main thread that has exited is still there to be signalled, to no effect.
  const Process* const process = thread ? &thread->process : sender.kernel.find_process(tid);
  if (!process || pid.value_or(process->pid) != process->pid) return Errno::esrch;
  REX64_TRY(check_permission(sender, *process, info.signal));
  if (thread && info.signal != abi::no_signal && !signal_thread(*thread, info)) return Errno::eagain;
  return {};
}

// Succeeds if any one of them could be signalled.
Result<> send_to_each(Task& sender, const std::set<Pid>& pids, const abi::Siginfo& info) {
  Result<> result = Errno::esrch;
  for (const Pid pid : pids) {
    const Result<> sent = send_to_process(sender, pid, info);
    if (!result) result = sent;
  }
  return result;
}

// Whether kill's target, which is no living guest, may be looked for on the host. The emulator itself never is.
bool may_reach_host(const Kernel& kernel, Pid pid) {
  const host::StartingState& own = kernel.starting_state();
  return !kernel.options().is_confined() && std::abs(pid) < ProcessTable::lowest_pid && std::abs(pid) != own.pid &&
         pid != -own.group_id;
}

SysResult sys_kill(Task& task, Pid pid, abi::Signal signal) {
  Kernel& kernel = task.kernel;
  const abi::Siginfo info = sent_by(task, signal, abi::code::user);
  if (pid == -1) {
    std::set<Pid> others;
    for (const auto& [other, process] : kernel.processes()) others.insert(other);
    others.erase(task.process.pid);
    return send_to_each(task, others, info);
  }
  if (pid == std::numeric_limits<Pid>::min()) return Errno::esrch;
  if (pid > 0) {
    const Result<> sent = send_to_process(task, pid, info);
    if (!sent.failed_with(Errno::esrch)) return sent;
  } else if (const auto* const members = kernel.find_group(pid == 0 ? task.process.group : -pid)) {
    return send_to_each(task, *members, info);
  }
  if (!may_reach_host(kernel, pid)) return Errno::esrch;
  return kernel.host().send_signal(pid, signal);
}

SysResult sys_tkill(Task& task, Pid tid, abi::Signal signal) {
  return send_to_thread(task, std::nullopt, tid, sent_by(task, signal, abi::code::tkill));
}

SysResult sys_tgkill(Task& task, Pid pid, Pid tid, abi::Signal signal) {
  return send_to_thread(task, pid, tid, sent_by(task, signal, abi::code::tkill));
}

// A thread may pose as the kernel, or as kill, only to itself.
Result<abi::Siginfo> load_siginfo(const Task& task, Pid target, abi::Signal signal, In<abi::Siginfo> pointer) {
  abi::Siginfo info = REX64_TRY(pointer.load());
  if ((info.code >= 0 || info.code == abi::code::tkill) && target != task.tid) return Errno::eperm;
  info.signal = signal;
  info.unused = {};
  return info;
}

SysResult sys_rt_sigqueueinfo(Task& task, Pid pid, abi::Signal signal, In<abi::Siginfo> info) {
  return send_to_process(task, pid, REX64_TRY(load_siginfo(task, pid, signal, info)));
}

SysResult sys_rt_tgsigqueueinfo(Task& task, Pid pid, Pid tid, abi::Signal signal, In<abi::Siginfo> info) {
  return send_to_thread(task, pid, tid, REX64_TRY(load_siginfo(task, tid, signal, info)));
}

SysResult sys_pidfd_send_signal(Task& task, i32 pidfd, abi::Signal signal, In<abi::Siginfo> info, u32 flags) {
  if (flags != 0) return Errno::einval;
  const Pid pid = REX64_TRY(find_pidfd(task, pidfd)).pid;
  return send_to_process(
      task, pid, info ? REX64_TRY(load_siginfo(task, pid, signal, info)) : sent_by(task, signal, abi::code::user));
}

constexpr Syscall kill_rows[] = {
    row<sys_kill>(62, "kill").except("The caller's own group, and -1, cover guests only."),
    row<sys_rt_sigqueueinfo>(129, "rt_sigqueueinfo").except("It reaches guests only."),
    row<sys_tkill>(200, "tkill"),
    row<sys_tgkill>(234, "tgkill"),
    row<sys_rt_tgsigqueueinfo>(297, "rt_tgsigqueueinfo"),
    row<sys_pidfd_send_signal>(424, "pidfd_send_signal"),
};

}  // namespace

Syscalls kill_syscalls() { return kill_rows; }

}  // namespace rex64::sys
