// Process ids, process groups and sessions.
#include <algorithm>

#include "syscalls/kernel.hpp"
#include "syscalls/process/lifecycle.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

// The group that the emulator was started in has members on the host too, so it exists even with no guest in it.
std::optional<Pid> session_of_group(Kernel& kernel, Pid group) {
  if (const auto* const members = kernel.find_group(group)) return kernel.find_process(*members->begin())->session;
  if (group == kernel.starting_state().group_id) return kernel.starting_state().session_id;
  return std::nullopt;
}

SysResult sys_getpid(Task& task) { return task.process.pid; }
SysResult sys_gettid(Task& task) { return task.tid; }
SysResult sys_getppid(Task& task) { return task.process.parent; }
SysResult sys_getpgrp(Task& task) { return task.process.group; }
SysResult sys_getpgid(Task& task, Pid pid) { return REX64_TRY(find_process_or_own(task, pid))->group; }
SysResult sys_getsid(Task& task, Pid pid) { return REX64_TRY(find_process_or_own(task, pid))->session; }

SysResult sys_setpgid(Task& task, Pid pid, Pid group) {
  if (group < 0 || (group == 0 && pid < 0)) return Errno::einval;
  const Process& caller = task.process;
  Process& target = *REX64_TRY(find_process_or_own(task, pid));
  if (pid != 0 && pid != target.pid) return Errno::einval;
  if (&target != &caller) {
    if (target.parent != caller.pid) return Errno::esrch;
    if (target.session != caller.session) return Errno::eperm;
    if (target.has_executed) return Errno::eacces;
  }
  if (group == 0) group = target.pid;
  if (target.session == target.pid) return Errno::eperm;
  if (group != target.pid && session_of_group(task.kernel, group) != caller.session) return Errno::eperm;
  task.kernel.table().move_to_group(target, group);
  return 0;
}

SysResult sys_setsid(Task& task) {
  Process& process = task.process;
  if (task.kernel.find_group(process.pid)) return Errno::eperm;
  task.kernel.table().move_to_group(process, process.pid);
  return process.session = process.pid;
}

constexpr Syscall group_rows[] = {
    row<sys_getpid>(39, "getpid"),    row<sys_setpgid>(109, "setpgid"), row<sys_getppid>(110, "getppid"),
    row<sys_getpgrp>(111, "getpgrp"), row<sys_setsid>(112, "setsid"),   row<sys_getpgid>(121, "getpgid"),
    row<sys_getsid>(124, "getsid"),   row<sys_gettid>(186, "gettid"),
};

}  // namespace

bool Kernel::is_orphaned_group(Pid group) {
  const auto is_tied_to_shell = [&](Pid pid) {
    const Process& member = *find_process(pid);
    if (member.is_zombie()) return false;
    // The first process's parent is on the host, which has the last word when the emulator stops.
    if (&member == first_process()) return member.session == starting_state_.session_id && group != member.session;
    const Process* const parent = find_process(member.parent);
    return parent && parent->group != group && parent->session == member.session;
  };
  const std::set<Pid>* const members = find_group(group);
  return !members || std::none_of(members->begin(), members->end(), is_tied_to_shell);
}

Result<Task*> find_task_or_own(Task& task, Pid tid) {
  if (Task* const found = tid == 0 ? &task : task.kernel.find_task(tid)) return found;
  return Errno::esrch;
}

Result<Process*> find_process_or_own(Task& task, Pid pid) {
  if (Process* const found = task.kernel.find_process(pid)) return found;
  return &REX64_TRY(find_task_or_own(task, pid))->process;
}

Syscalls group_syscalls() { return group_rows; }

}  // namespace rex64::sys
