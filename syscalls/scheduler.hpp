// Whose turn it is, and who waits for which time. Turns are counted in instructions, never in the host's time.
#pragma once

#include <deque>
#include <set>

#include "syscalls/process/table.hpp"

namespace rex64::sys {

struct Alarm {
  Nanoseconds time = 0;
  Pid owner = 0;
  std::optional<i32> timer{};  // One of the process `owner`. Without it, the thread `owner` wakes.

  auto operator<=>(const Alarm&) const = default;
};

class Scheduler {
 public:
  static constexpr u64 turn_length = 500'000;  // About a millisecond.

  explicit Scheduler(ProcessTable& table) : table_(table) {}

  // The thread whose turn it is; null when none can run.
  Task* current() { return current_ ? current_ : start_next_turn(); }
  u64 rest_of_turn() const { return rest_of_turn_; }
  void spend(u64 instructions) { rest_of_turn_ -= std::min(instructions, rest_of_turn_); }
  void end_turn();

  void add(Task& task) { ready_.push_back(task.tid); }
  // Makes a parked or stopped thread runnable.
  void wake(Task& task);
  // Takes a thread off the processor. A parked one wakes at its call's wake_time.
  void suspend(Task& task, Task::State state);
  // For a debugger: `first` has the turn if it can run, and the threads in `held` get none.
  void arrange(Pid first, std::set<Pid> held);

  void set_alarm(const Alarm& alarm);
  void cancel_alarm(const Alarm& alarm) { alarms_.erase(alarm); }
  Nanoseconds next_alarm() const { return alarms_.empty() ? never : alarms_.begin()->time; }
  std::optional<Alarm> take_due_alarm(Nanoseconds now);

 private:
  Task* start_next_turn();

  ProcessTable& table_;
  Task* current_ = nullptr;
  u64 rest_of_turn_ = 0;
  std::deque<Pid> ready_;  // Threads that have ended since they joined are skipped.
  std::set<Pid> held_;
  std::vector<Pid> passed_over_;  // Those of them that are ready.
  std::set<Alarm> alarms_;
};

}  // namespace rex64::sys
