// Parks threads, wakes them and ends their calls.
#include "syscalls/waiting.hpp"

#include "syscalls/kernel.hpp"
#include "syscalls/signal/signals.hpp"

namespace rex64::sys {

Nanoseconds Task::deadline_after(Nanoseconds timeout) {
  if (!call.deadline) call.deadline = timeout == never ? never : later(kernel.now(), timeout);
  return *call.deadline;
}

Parked Task::park(OnSignal on_signal, Nanoseconds deadline) {
  call.on_signal = on_signal;
  call.wake_time = deadline;
  return {};
}

void Task::end_call(i64 result) {
  cpu.gpr[emu::rax] = result;
  if (kernel.observer()) kernel.observer()->on_call_ended(*this, result);
  call.is_active = false;
  call.file.reset();
  if (!futex_places.empty()) kernel.futexes().leave(*this);
  // After EINTR the call's own mask stays, to let in the signal that interrupted it.
  if (mask_after_call && !(result == -static_cast<i64>(Errno::eintr) && has_signal())) restore_mask_after_call(*this);
}

Task* WaitQueue::Waiter::find(Kernel& kernel) const {
  Task* const task = kernel.find_task(tid);
  return task && task->call.is_active && task->call.ticket == ticket ? task : nullptr;
}

void WaitQueue::add(Task& task) {
  if (waiters_.size() == waiters_.capacity()) {
    std::erase_if(waiters_, [&](const Waiter& waiter) { return !waiter.find(task.kernel); });
    waiters_.reserve(2 * waiters_.size() + 2);
  }
  waiters_.push_back({task.tid, task.call.ticket});
}

void WaitQueue::wake_waiters(Kernel& kernel) {
  for (const Waiter& waiter : waiters_) {
    if (Task* task = waiter.find(kernel)) kernel.scheduler().wake(*task);
  }
  waiters_.clear();
}

bool WaitQueue::has_waiters(Kernel& kernel) {
  while (!waiters_.empty() && !waiters_.back().find(kernel)) waiters_.pop_back();
  return !waiters_.empty();
}

}  // namespace rex64::sys
