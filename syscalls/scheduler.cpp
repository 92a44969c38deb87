// Round-robin scheduling.
#include "syscalls/scheduler.hpp"

namespace rex64::sys {

Task* Scheduler::start_next_turn() {
  while (!current_ && !ready_.empty()) {
    Task* const task = table_.find_task(ready_.front());
    ready_.pop_front();
    if (!task || task->state != Task::State::runnable) continue;
    if (task->process.is_stopped) {
      task->state = Task::State::stopped;
    } else if (held_.contains(task->tid)) {
      passed_over_.push_back(task->tid);
    } else {
      current_ = task;
    }
  }
  rest_of_turn_ = turn_length;
  return current_;
}

void Scheduler::end_turn() {
  if (current_) add(*std::exchange(current_, nullptr));
}

void Scheduler::wake(Task& task) {
  if (task.state != Task::State::parked && task.state != Task::State::stopped) return;
  suspend(task, Task::State::runnable);
  add(task);
}

void Scheduler::suspend(Task& task, Task::State state) {
  const Alarm alarm{task.call.wake_time, task.tid};
  if (task.state == Task::State::parked) cancel_alarm(alarm);
  if (state == Task::State::parked) set_alarm(alarm);
  if (&task == current_) current_ = nullptr;
  task.state = state;
}

void Scheduler::arrange(Pid first, std::set<Pid> held) {
  held_ = std::move(held);
  ready_.insert(ready_.end(), passed_over_.begin(), passed_over_.end());
  passed_over_.clear();
  const bool is_first_ready = std::erase(ready_, first) != 0;
  if (is_first_ready) ready_.push_front(first);
  if (current_ && (is_first_ready || held_.contains(current_->tid))) end_turn();
}

void Scheduler::set_alarm(const Alarm& alarm) {
  if (alarm.time != never) alarms_.insert(alarm);
}

std::optional<Alarm> Scheduler::take_due_alarm(Nanoseconds now) {
  if (next_alarm() > now) return std::nullopt;
  return alarms_.extract(alarms_.begin()).value();
}

}  // namespace rex64::sys
