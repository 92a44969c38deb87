// The sched_* calls and priorities. The machine has one processor, and every thread gets equal turns on it.
#include <algorithm>

#include "syscalls/kernel.hpp"
#include "syscalls/process/lifecycle.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

enum class Policy : i32 { other = 0, fifo = 1, round_robin = 2, batch = 3, idle = 5, deadline = 6 };
enum class PriorityOf : u32 { process, group, user };

constexpr i32 reset_on_fork = 0x4000'0000;
constexpr i32 niceness_bias = 20;  // getpriority returns this less the niceness, so as never to look like an error.

struct PriorityRange {
  i32 lowest = 0;
  i32 highest = 0;
};

Result<PriorityRange> priorities_of(Policy policy) {
  switch (policy) {
    case Policy::fifo:
    case Policy::round_robin:
      return PriorityRange{1, 99};
    case Policy::other:
    case Policy::batch:
    case Policy::idle:
    case Policy::deadline:
      return PriorityRange{};
  }
  return Errno::einval;
}

Result<Task*> find_target(Task& task, Pid tid) {
  if (tid < 0) return Errno::einval;
  return find_task_or_own(task, tid);
}

SysResult sys_sched_yield(Task& task) {
  task.kernel.scheduler().end_turn();
  return 0;
}

SysResult sys_sched_getaffinity(Task& task, Pid tid, u32 size, Out<u64> mask) {
  if (size == 0 || size % sizeof(u64) != 0) return Errno::einval;
  REX64_TRY(find_task_or_own(task, tid));
  REX64_TRY(mask.store(1));
  return sizeof(u64);
}

SysResult sys_sched_setaffinity(Task& task, Pid tid, u32 size, InBytes mask) {
  const u8 first_processors = size == 0 ? 0 : REX64_TRY(mask.load());
  REX64_TRY(find_task_or_own(task, tid));
  if (!(first_processors & 1)) return Errno::einval;
  return 0;
}

SysResult sys_getcpu(Task& /*task*/, Out<u32> processor, Out<u32> node) {
  REX64_TRY(processor.store_unless_null(0));
  return node.store_unless_null(0);
}

SysResult sys_sched_get_priority_min(Task& /*task*/, Policy policy) { return REX64_TRY(priorities_of(policy)).lowest; }
SysResult sys_sched_get_priority_max(Task& /*task*/, Policy policy) { return REX64_TRY(priorities_of(policy)).highest; }

SysResult sys_sched_getscheduler(Task& task, Pid tid) {
  return REX64_TRY(find_target(task, tid))->preferences.scheduling_policy;
}

SysResult sys_sched_setscheduler(Task& task, Pid tid, i32 policy_and_flag, In<i32> parameter) {
  if (!parameter) return Errno::einval;
  const i32 priority = REX64_TRY(parameter.load());
  Task& target = *REX64_TRY(find_target(task, tid));
  const Policy policy{policy_and_flag & ~reset_on_fork};
  const auto [lowest, highest] = REX64_TRY(priorities_of(policy));
  if (priority < lowest || priority > highest || policy == Policy::deadline) return Errno::einval;
  if (priority != 0) return Errno::eperm;
  target.preferences.scheduling_policy = policy_and_flag;
  return 0;
}

SysResult sys_sched_getparam(Task& task, Pid tid, Out<i32> parameter) {
  if (!parameter) return Errno::einval;
  REX64_TRY(find_target(task, tid));
  return parameter.store(0);
}

SysResult sys_sched_setparam(Task& task, Pid tid, In<i32> parameter) {
  return sys_sched_setscheduler(task, tid, REX64_TRY(find_target(task, tid))->preferences.scheduling_policy, parameter);
}

SysResult sys_sched_rr_get_interval(Task& task, Pid tid, Out<abi::Timespec> interval) {
  REX64_TRY(find_target(task, tid));
  return interval.store(abi::Timespec::from(millisecond));
}

Result<std::vector<Process*>> select_processes(Task& task, PriorityOf which, i32 who) {
  if (which == PriorityOf::process) return std::vector{REX64_TRY(find_process_or_own(task, who))};
  if (which > PriorityOf::user) return Errno::einval;
  const auto id_of = [&](const Process& process) {
    return which == PriorityOf::group ? process.group : static_cast<i32>(process.credentials->user.real);
  };
  std::vector<Process*> selected;
  for (const auto& [pid, process] : task.kernel.processes()) {
    if (id_of(process) == (who == 0 ? id_of(task.process) : who)) selected.push_back(task.kernel.find_process(pid));
  }
  if (selected.empty()) return Errno::esrch;
  return selected;
}

SysResult sys_getpriority(Task& task, PriorityOf which, i32 who) {
  i32 best = 0;
  const auto processes = REX64_TRY(select_processes(task, which, who));
  for (const Process* process : processes) best = std::max(best, niceness_bias - process->niceness);
  return best;
}

SysResult sys_setpriority(Task& task, PriorityOf which, i32 who, i32 niceness) {
  niceness = std::clamp(niceness, -20, 19);
  const auto processes = REX64_TRY(select_processes(task, which, who));
  for (Process* process : processes) {
    const bool is_within_limit = static_cast<u64>(niceness_bias - niceness) <= process->limit(abi::Resource::nice);
    if (niceness < process->niceness && !is_within_limit && !task.credentials->is_privileged()) return Errno::eacces;
    process->niceness = niceness;
  }
  return 0;
}

constexpr i32 io_priority_of_thread = 1;

SysResult sys_ioprio_get(Task& task, i32 which, Pid tid) {
  if (which != io_priority_of_thread) return Errno::einval;
  return REX64_TRY(find_task_or_own(task, tid))->preferences.io_priority;
}

SysResult sys_ioprio_set(Task& task, i32 which, Pid tid, u16 priority) {
  constexpr u16 last_class = 3;
  if (which != io_priority_of_thread || priority >> 13 > last_class) return Errno::einval;
  REX64_TRY(find_task_or_own(task, tid))->preferences.io_priority = priority;
  return 0;
}

// With one processor, every barrier has already happened.
SysResult sys_membarrier(Task& /*task*/, u32 command, u32 flags) {
  constexpr u32 barriers_and_registrations = 0x7f;
  if (flags != 0 || (command & ~barriers_and_registrations) != 0 || std::popcount(command) > 1) return Errno::einval;
  return command == 0 ? barriers_and_registrations : 0;
}

constexpr std::string_view no_effect = "The setting is kept, but has no effect.";

constexpr Syscall scheduling_rows[] = {
    row<sys_sched_yield>(24, "sched_yield"),
    row<sys_getpriority>(140, "getpriority"),
    row<sys_setpriority>(141, "setpriority").except(no_effect),
    row<sys_sched_setparam>(142, "sched_setparam"),
    row<sys_sched_getparam>(143, "sched_getparam"),
    row<sys_sched_setscheduler>(144, "sched_setscheduler").except("Real-time policies are refused with EPERM."),
    row<sys_sched_getscheduler>(145, "sched_getscheduler"),
    row<sys_sched_get_priority_max>(146, "sched_get_priority_max"),
    row<sys_sched_get_priority_min>(147, "sched_get_priority_min"),
    row<sys_sched_rr_get_interval>(148, "sched_rr_get_interval"),
    row<sys_sched_setaffinity>(203, "sched_setaffinity"),
    row<sys_sched_getaffinity>(204, "sched_getaffinity"),
    row<sys_ioprio_set>(251, "ioprio_set").except(no_effect),
    row<sys_ioprio_get>(252, "ioprio_get").except("It takes single threads only."),
    row<sys_getcpu>(309, "getcpu"),
    row<sys_membarrier>(324, "membarrier"),
};

}  // namespace

Syscalls scheduling_syscalls() { return scheduling_rows; }

}  // namespace rex64::sys
