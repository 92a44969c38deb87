// Ends threads and processes, and tells those who need to know.
#include <algorithm>

#include "syscalls/futex/futex.hpp"
#include "syscalls/ipc/objects.hpp"
#include "syscalls/kernel.hpp"
#include "syscalls/process/lifecycle.hpp"
#include "syscalls/signal/signals.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

constexpr Pid init_pid = 1;

void end_thread(Task& task) {
  Kernel& kernel = task.kernel;
  if (kernel.observer()) kernel.observer()->on_thread_end(task);
  kernel.futexes().leave(task);
  leave_memory(task);
  kernel.scheduler().suspend(task, Task::State::dead);
  kernel.table().remove_task(task);
  task.descriptors.reset();
  task.call.file.reset();
  task.fs.reset();
  task.memory.reset();
}

// A stopped job whose last tie to its shell has gone would stay stopped for ever.
void hang_up_if_orphaned(Kernel& kernel, const Process& member, const Process& parent) {
  if (member.group == parent.group || member.session != parent.session) return;
  if (!kernel.is_orphaned_group(member.group)) return;
  const std::set<Pid>& members = *kernel.find_group(member.group);
  if (std::none_of(members.begin(), members.end(), [&](Pid pid) { return kernel.find_process(pid)->is_stopped; }))
    return;
  signal_group(kernel, member.group, abi::sighup);
  signal_group(kernel, member.group, abi::sigcont);
}

Pid find_reaper(Kernel& kernel, const Process& process) {
  for (const Process* ancestor = &process; (ancestor = kernel.find_process(ancestor->parent));) {
    if (ancestor->is_subreaper) return ancestor->pid;
  }
  // In a container the first process can be init itself, and then it has no successor.
  const Process* const init = kernel.find_process(init_pid);
  return kernel.starting_state().pid == init_pid && (!init || init->is_zombie()) ? 0 : init_pid;
}

void give_away_children(Kernel& kernel, Process& process) {
  if (process.children.empty()) return;
  const Pid reaper = find_reaper(kernel, process);
  Process* const new_parent = kernel.find_process(reaper);
  for (const Pid pid : std::exchange(process.children, {})) {
    Process& child = *kernel.find_process(pid);
    child.parent = reaper;
    child.exit_signal = abi::sigchld;
    if (new_parent) new_parent->children.insert(pid);
    if (child.parent_death_signal)
      signal_process(kernel, child, {.signal = child.parent_death_signal, .pid = process.pid});
    if (child.is_zombie()) {
      notify_parent(kernel, child, *child.event);
    } else {
      hang_up_if_orphaned(kernel, child, process);
    }
  }
}

SysResult sys_exit_group(Task& task, i32 status) {
  exit_process(task, {abi::code::child_exited, status & 0xff});
  return 0;
}

SysResult sys_exit(Task& task, i32 status) {
  if (task.process.threads.size() == 1) return sys_exit_group(task, status);
  task.kernel.charge_cpu_time();
  set_signal_mask(task, ~abi::SignalSet{});
  end_thread(task);
  return 0;
}

constexpr Syscall exit_rows[] = {
    row<sys_exit>(60, "exit"),
    row<sys_exit_group>(231, "exit_group"),
};

}  // namespace

void leave_memory(Task& task) {
  release_futexes(task);
  if (Task* const parent = task.kernel.find_task(std::exchange(task.vfork_parent, 0))) {
    task.kernel.scheduler().wake(*parent);
  }
}

void end_other_threads(Task& task) {
  for (const Pid tid : std::set{task.process.threads}) {
    if (tid != task.tid) end_thread(*task.kernel.find_task(tid));
  }
  task.is_signalled = true;  // It takes over whatever signals the others were to take.
}

void exit_process(Task& task, ChildEvent end, std::optional<Crash> crash) {
  Kernel& kernel = task.kernel;
  Process& process = task.process;
  if (kernel.observer()) kernel.observer()->on_process_end(task, end);
  if (crash && &process != kernel.first_process() && kernel.options().on_child_crash)
    kernel.options().on_child_crash(*crash);
  kernel.charge_cpu_time();
  end_other_threads(task);
  end_thread(task);
  process.host_program.reset();
  delete_all_timers(kernel, process);
  undo_semaphores(kernel, process);
  release_process_files(kernel, process);
  give_away_children(kernel, process);
  if (const Process* parent = kernel.find_process(process.parent)) hang_up_if_orphaned(kernel, process, *parent);
  process.exit_waiters.wake_all(kernel);

  if (&process == kernel.first_process()) {
    kernel.report_first_process(
        end.code == abi::code::child_exited
            ? Outcome{.kind = Outcome::Kind::exited, .status = end.status}
            : Outcome{.kind = Outcome::Kind::killed, .signal = abi::Signal{end.status}, .crash = std::move(crash)});
  }
  notify_parent(kernel, process, end);
}

abi::Siginfo child_signal(const Process& child, abi::Signal signal) {
  return {.signal = signal,
          .code = child.event->code,
          .pid = child.pid,
          .uid = child.credentials->user.real,
          .value = static_cast<u32>(child.event->status),
          .user_time = child.usage.cpu_time / abi::clock_tick};
}

void notify_parent(Kernel& kernel, Process& process, ChildEvent event) {
  process.event = event;
  Process* const parent = kernel.find_process(process.parent);
  bool is_wanted = parent != nullptr;
  if (parent) {
    const abi::Sigaction& action = (*parent->actions)[abi::sigchld];
    const abi::Signal signal = process.is_zombie() ? process.exit_signal : abi::sigchld;
    const bool is_refused = signal == abi::sigchld && action.handler == abi::Sigaction::ignore;
    const bool is_quiet = !process.is_zombie() && action.has(abi::ActionFlag::no_child_stop);
    if (is_valid(signal) && !is_refused && !is_quiet) signal_process(kernel, *parent, child_signal(process, signal));
    is_wanted = !is_refused && !(signal == abi::sigchld && action.has(abi::ActionFlag::no_child_wait));
    parent->children_with_events.insert(process.pid);
    parent->child_waiters.wake_all(kernel);
  }
  if (process.is_zombie() && !is_wanted) kernel.table().remove_zombie(process);
}

Syscalls exit_syscalls() { return exit_rows; }

}  // namespace rex64::sys
