// Keeps the ids of threads, processes and groups.
#include "syscalls/process/table.hpp"

namespace rex64::sys {

// Programs name temporary files after their pids, so emulators that run side by side start far apart.
ProcessTable::ProcessTable(Pid first_pid)
    : last_pid_(lowest_pid + static_cast<Pid>(i64{first_pid} * 10'007 % (highest_pid - lowest_pid - 1'000'000))) {}

Task* ProcessTable::find_task(Pid tid) {
  const auto found = tasks_.find(tid);
  return found == tasks_.end() ? nullptr : found->second.get();
}

Process* ProcessTable::find_process(Pid pid) {
  const auto found = processes_.find(pid);
  return found == processes_.end() ? nullptr : &found->second;
}

const std::set<Pid>* ProcessTable::find_group(Pid group) const {
  const auto found = groups_.find(group);
  return found == groups_.end() ? nullptr : &found->second;
}

Pid ProcessTable::unused_pid() {
  do {
    last_pid_ = last_pid_ == highest_pid ? lowest_pid : last_pid_ + 1;
  } while (tasks_.contains(last_pid_) || processes_.contains(last_pid_) || groups_.contains(last_pid_));
  return last_pid_;
}

Process& ProcessTable::add_process(Process process) {
  const Pid pid = process.pid;
  groups_[process.group].insert(pid);
  if (Process* parent = find_process(process.parent)) parent->children.insert(pid);
  return processes_.emplace(pid, std::move(process)).first->second;
}

Task& ProcessTable::add_task(Kernel& kernel, Process& process, Pid tid) {
  process.threads.insert(tid);
  return *(tasks_[tid] = std::make_unique<Task>(Task{.kernel = kernel, .process = process, .tid = tid}));
}

void ProcessTable::move_to_group(Process& process, Pid group) {
  leave_group(process);
  process.group = group;
  groups_[group].insert(process.pid);
}

void ProcessTable::make_leader(Task& task) {
  auto node = tasks_.extract(task.tid);
  node.key() = task.tid = task.process.pid;
  tasks_.insert(std::move(node));
  task.process.threads = {task.tid};
}

void ProcessTable::remove_task(Task& task) {
  task.process.threads.erase(task.tid);
  if (task.process.is_zombie()) ++zombies_;
  dead_tasks_.push_back(std::move(tasks_.extract(task.tid).mapped()));
}

void ProcessTable::remove_zombie(Process& process) {
  const Pid pid = process.pid;
  if (Process* parent = find_process(process.parent)) {
    parent->children.erase(pid);
    parent->children_with_events.erase(pid);
  }
  leave_group(process);
  processes_.erase(pid);
  --zombies_;
}

void ProcessTable::leave_group(const Process& process) {
  const auto group = groups_.find(process.group);
  group->second.erase(process.pid);
  if (group->second.empty()) groups_.erase(group);
}

}  // namespace rex64::sys
