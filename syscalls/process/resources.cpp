// Resource limits, and what a process has used.
#include "syscalls/kernel.hpp"
#include "syscalls/process/lifecycle.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

using abi::Resource;
using abi::Rlimit;

constexpr u64 most_open_files = 1 << 20;

Result<> set_limit(Task& task, Process& process, Resource resource, Rlimit wanted) {
  Rlimit& limit = process.limits[static_cast<u32>(resource)];
  if (wanted.soft > wanted.hard) return Errno::einval;
  const bool is_too_many_files = resource == Resource::open_files && wanted.hard > most_open_files;
  if (wanted.hard > limit.hard && (is_too_many_files || !task.credentials->is_privileged())) return Errno::eperm;
  limit = wanted;
  if (resource == Resource::stack && !process.is_zombie()) {
    task.kernel.find_task(*process.threads.begin())->space().set_stack_limit(limit.soft);
  }
  return {};
}

SysResult sys_prlimit64(Task& task, Pid pid, Resource resource, In<Rlimit> limit, Out<Rlimit> old_limit) {
  const auto wanted = REX64_TRY(limit.load_unless_null());
  Process& process = *REX64_TRY(find_process_or_own(task, pid));
  const bool is_own = &process == &task.process || process.credentials->user.real == task.credentials->user.real;
  if (!is_own && !task.credentials->is_privileged()) return Errno::eperm;
  if (static_cast<u32>(resource) >= abi::resource_count) return Errno::einval;
  const Rlimit old = process.limits[static_cast<u32>(resource)];
  if (wanted) REX64_TRY(set_limit(task, process, resource, *wanted));
  return old_limit.store_unless_null(old);
}

SysResult sys_getrlimit(Task& task, Resource resource, Out<Rlimit> limit) {
  return limit ? sys_prlimit64(task, 0, resource, {task.space(), 0}, limit) : Errno::efault;
}

SysResult sys_setrlimit(Task& task, Resource resource, In<Rlimit> limit) {
  return limit ? sys_prlimit64(task, 0, resource, limit, {task.space(), 0}) : Errno::efault;
}

SysResult sys_getrusage(Task& task, abi::UsageOf who, Out<abi::Rusage> usage) {
  task.kernel.charge_cpu_time();
  switch (who) {
    case abi::UsageOf::self:
      return usage.store(to_rusage(task.process.usage));
    case abi::UsageOf::children:
      return usage.store(to_rusage(task.process.children_usage));
    case abi::UsageOf::thread:
      return usage.store(to_rusage({task.cpu_time, task.process.usage.peak_pages}));
  }
  return Errno::einval;
}

SysResult sys_times(Task& task, Out<abi::Tms> times) {
  task.kernel.charge_cpu_time();
  REX64_TRY(times.store_unless_null({.user = task.process.usage.cpu_time / abi::clock_tick,
                                     .children_user = task.process.children_usage.cpu_time / abi::clock_tick}));
  return task.kernel.now() / abi::clock_tick;
}

constexpr Syscall resource_rows[] = {
    row<sys_getrlimit>(97, "getrlimit"),
    row<sys_getrusage>(98, "getrusage").except("It counts CPU time, all as user time, and peak memory."),
    row<sys_times>(100, "times").except("All CPU time counts as user time."),
    row<sys_setrlimit>(160, "setrlimit"),
    row<sys_prlimit64>(302, "prlimit64"),
};

}  // namespace

abi::Rusage to_rusage(const Usage& usage) {
  return {.user_time = abi::Timeval::from(usage.cpu_time),
          .peak_resident_kib = static_cast<i64>(usage.peak_pages * emu::page_size / 1024)};
}

std::array<Rlimit, abi::resource_count> default_limits() {
  std::array<Rlimit, abi::resource_count> limits{};
  const auto set = [&](Resource resource, Rlimit limit) { limits[static_cast<u32>(resource)] = limit; };
  set(Resource::stack, {.soft = 8 << 20});
  set(Resource::core, {.soft = 0});
  set(Resource::open_files, {1024, most_open_files});
  set(Resource::locked_memory, {8 << 20, 8 << 20});
  set(Resource::message_queues, {819'200, 819'200});
  set(Resource::nice, {0, 0});
  set(Resource::realtime_priority, {0, 0});
  return limits;
}

Syscalls resource_syscalls() { return resource_rows; }

}  // namespace rex64::sys
