// All of a machine's threads, processes and process groups, by id.
#pragma once

#include <map>
#include <unordered_map>

#include "syscalls/task.hpp"

namespace rex64::sys {

class ProcessTable {
 public:
  // The first process has the emulator's own pid. The rest lie above any host's, so the two kinds are never confused.
  static constexpr Pid lowest_pid = 1 << 22;
  static constexpr Pid highest_pid = 9'999'999;

  explicit ProcessTable(Pid first_pid);

  Task* find_task(Pid tid);
  Process* find_process(Pid pid);
  const std::set<Pid>* find_group(Pid group) const;
  const std::map<Pid, Process>& processes() const { return processes_; }
  u64 task_count() const { return tasks_.size(); }
  u64 zombie_count() const { return zombies_; }

  Pid unused_pid();
  // The process joins its group and its parent's children, and needs a thread next.
  Process& add_process(Process process);
  Task& add_task(Kernel& kernel, Process& process, Pid tid);
  void move_to_group(Process& process, Pid group);
  // Gives a thread its process's id, which must be free.
  void make_leader(Task& task);

  // The object stays valid until free_dead_tasks(), since a thread ends in the middle of its own syscall.
  void remove_task(Task& task);
  void free_dead_tasks() { dead_tasks_.clear(); }
  void remove_zombie(Process& process);

 private:
  void leave_group(const Process& process);

  std::map<Pid, Process> processes_;
  std::unordered_map<Pid, std::unique_ptr<Task>> tasks_;
  std::vector<std::unique_ptr<Task>> dead_tasks_;
  std::map<Pid, std::set<Pid>> groups_;
  u64 zombies_ = 0;
  Pid last_pid_;
};

}  // namespace rex64::sys
