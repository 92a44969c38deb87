// Makes signals pending, and chooses the threads that will take them.
#include "syscalls/kernel.hpp"
#include "syscalls/process/host_program.hpp"
#include "syscalls/process/lifecycle.hpp"
#include "syscalls/signal/signals.hpp"

namespace rex64::sys {
namespace {

constexpr u64 longest_queue = 1 << 16;

void alert(Task& task) {
  task.is_signalled = true;
  if (!task.process.is_stopped) task.kernel.scheduler().wake(task);
}

// As Linux does, prefers the main thread, and passes over threads that are busy with another signal.
Task* choose_thread(Kernel& kernel, const Process& process, abi::Signal signal) {
  Task* const leader = kernel.find_task(process.pid);
  if (leader && !leader->blocked.has(signal)) return leader;
  Task* chosen = nullptr;
  for (const Pid tid : process.threads) {
    Task* const task = kernel.find_task(tid);
    if (task->blocked.has(signal)) continue;
    chosen = task;
    if (!task->is_signalled) break;
  }
  return chosen;
}

void resume_threads(Kernel& kernel, Process& process) {
  process.is_stopped = false;
  for (const Pid tid : process.threads) {
    Task& task = *kernel.find_task(tid);
    if (task.state == Task::State::stopped || task.is_signalled) kernel.scheduler().wake(task);
  }
}

// What sending does at once, whatever the signal's action and whoever blocks it.
void control_job(Kernel& kernel, Process& process, abi::Signal signal) {
  if (stop_signals.has(signal)) discard_signals(kernel, process, abi::SignalSet::of({abi::sigcont}));
  if (signal == abi::sigcont) continue_process(kernel, process);
  if (signal == abi::sigkill) resume_threads(kernel, process);
}

bool enqueue(Kernel& kernel, Process& process, PendingSignals& pending, const abi::Siginfo& info) {
  const bool is_realtime = info.signal >= abi::sigrtmin;
  const bool is_full = pending.count() >= std::min(process.limit(abi::Resource::pending_signals), longest_queue);
  if (is_realtime && is_full && info.code < 0 && info.code != abi::code::timer) return false;
  const bool queues = (is_realtime || info.code == abi::code::timer) && !is_full;
  if (queues || !pending.set().has(info.signal)) pending.add(info);
  process.signal_waiters.wake_all(kernel);
  return true;
}

}  // namespace

bool is_ignored(const Process& process, abi::Signal signal) {
  const u64 handler = (*process.actions)[signal].handler;
  return handler == abi::Sigaction::ignore || (handler == abi::Sigaction::by_default && harmless_signals.has(signal));
}

bool is_blocked_or_ignored(const Task& task, abi::Signal signal) {
  return task.blocked.has(signal) || is_ignored(task.process, signal);
}

bool signal_thread(Task& task, const abi::Siginfo& info) {
  if (info.signal == abi::sigkill || task.process.host_program) return signal_process(task.kernel, task.process, info);
  control_job(task.kernel, task.process, info.signal);
  const bool is_blocked = task.blocked.has(info.signal);
  if (!is_blocked && is_ignored(task.process, info.signal)) return true;
  if (!enqueue(task.kernel, task.process, task.pending, info)) return false;
  if (!is_blocked) alert(task);
  return true;
}

bool signal_process(Kernel& kernel, Process& process, const abi::Siginfo& info) {
  if (process.host_program) signal_host_program(kernel, process, info);
  if (process.is_zombie() || process.host_program) return true;
  control_job(kernel, process, info.signal);
  Task* const task = choose_thread(kernel, process, info.signal);
  const Task* const leader = kernel.find_task(process.pid);
  if (task && (!leader || task == leader) && is_ignored(process, info.signal)) return true;
  if (!enqueue(kernel, process, process.pending, info)) return false;
  if (task) alert(*task);
  return true;
}

void signal_group(Kernel& kernel, Pid group, abi::Signal signal) {
  const std::set<Pid>* const members = kernel.find_group(group);
  if (!members) return;
  for (const Pid pid : *members) signal_process(kernel, *kernel.find_process(pid), abi::Siginfo::from_kernel(signal));
}

void raise_signal(Task& task, abi::Signal signal) {
  signal_thread(task, {.signal = signal, .pid = task.process.pid, .uid = task.credentials->user.real});
}

void force_signal(Task& task, const abi::Siginfo& info) {
  if (is_blocked_or_ignored(task, info.signal)) {
    (*task.process.actions)[info.signal].handler = abi::Sigaction::by_default;
    task.blocked = task.blocked - abi::SignalSet::of({info.signal});
  }
  signal_thread(task, info);
}

void discard_signals(Kernel& kernel, Process& process, abi::SignalSet signals) {
  process.pending.discard(signals);
  for (const Pid tid : process.threads) kernel.find_task(tid)->pending.discard(signals);
}

void continue_process(Kernel& kernel, Process& process) {
  discard_signals(kernel, process, stop_signals);
  if (!process.is_stopped) return;
  resume_threads(kernel, process);
  notify_parent(kernel, process, {abi::code::child_continued, abi::sigcont});
}

void set_signal_mask(Task& task, abi::SignalSet mask) {
  task.blocked = mask - abi::unblockable_signals;
  // The process's signals that this thread was to take go to another.
  const auto abandoned = task.is_signalled ? task.process.pending.set() & task.blocked : abi::SignalSet{};
  for (const abi::Signal signal : abandoned) {
    if (Task* const other = choose_thread(task.kernel, task.process, signal)) alert(*other);
  }
  task.is_signalled = !(task.pending_signals() - task.blocked).is_empty();
}

void block_signals_during_call(Task& task, abi::SignalSet mask) {
  if (task.mask_after_call) return;
  task.mask_after_call = task.blocked;
  set_signal_mask(task, mask);
}

void restore_mask_after_call(Task& task) {
  if (task.mask_after_call) set_signal_mask(task, *std::exchange(task.mask_after_call, std::nullopt));
}

}  // namespace rex64::sys
