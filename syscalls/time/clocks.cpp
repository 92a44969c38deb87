// Reading clocks, and sleeping on them.
#include "syscalls/time/clocks.hpp"

#include "syscalls/kernel.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

using abi::ClockId;
using abi::Timespec;

// A negative id is the complement of a pid, shifted left past a bit for "thread" and two for the kind of CPU time.
Result<Clock> find_cpu_clock(Task& task, i32 id) {
  const Pid owner = ~(id >> 3);
  if ((id & 3) == 3) return Errno::einval;
  if (id & 4) {
    if (owner != 0 && !task.process.threads.contains(owner)) return Errno::einval;
    return Clock{Clock::Kind::thread_time, owner == 0 ? task.tid : owner};
  }
  if (owner == 0 || owner == task.tid) return Clock{Clock::Kind::process_time, task.process.pid};
  if (!task.kernel.find_process(owner)) return Errno::einval;
  return Clock{Clock::Kind::process_time, owner};
}

SysResult sys_clock_gettime(Task& task, ClockId id, Out<Timespec> time) {
  return time.store(Timespec::from(read_clock(task.kernel, REX64_TRY(find_clock(task, id)))));
}

SysResult sys_clock_getres(Task& task, ClockId id, Out<Timespec> resolution) {
  REX64_TRY(find_clock(task, id));
  return resolution.store_unless_null(Timespec::from(1));
}

SysResult sys_clock_settime(Task& /*task*/, ClockId id, In<Timespec> time) {
  if (id != ClockId::realtime) return Errno::einval;
  const Timespec wanted = REX64_TRY(time.load());
  REX64_TRY(wanted.nanoseconds());
  return Errno::eperm;
}

SysResult sys_settimeofday(Task& /*task*/) { return Errno::eperm; }

SysResult sys_gettimeofday(Task& task, Out<abi::Timeval> time, Out<std::array<i32, 2>> zone) {
  REX64_TRY(time.store_unless_null(abi::Timeval::from(task.kernel.realtime())));
  return zone.store_unless_null({});
}

SysResult sys_time(Task& task, Out<i64> time) {
  const i64 seconds = task.kernel.realtime() / second;
  REX64_TRY(time.store_unless_null(seconds));
  return seconds;
}

SysResult sys_clock_nanosleep(Task& task, ClockId id, Flags<abi::TimerFlag> flags, In<Timespec> request,
                              Out<Timespec> remaining) {
  Kernel& kernel = task.kernel;
  Clock clock = REX64_TRY(find_clock(task, id));
  if (id >= ClockId::thread_cputime && id <= ClockId::monotonic_coarse) return Errno::eopnotsupp;
  if (clock.kind == Clock::Kind::thread_time && clock.owner == task.tid) return Errno::einval;
  const bool is_absolute = flags.has(abi::TimerFlag::absolute);
  if (!is_absolute && !clock.counts_cpu_time()) clock = {};

  u64& end = task.call.progress;
  if (!task.call.is_resumed) {
    const Timespec time = REX64_TRY(request.load());
    end = later(is_absolute ? 0 : read_clock(kernel, clock), REX64_TRY(time.nanoseconds()));
  }
  const Nanoseconds left = static_cast<Nanoseconds>(end) - read_clock(kernel, clock);
  if (left <= 0) {
    if (!task.call.is_resumed) kernel.scheduler().end_turn();  // Programs sleep for no time to let others run.
    return 0;
  }
  if (!is_absolute && task.is_interrupted()) REX64_TRY(remaining.store_unless_null(Timespec::from(left)));
  // No clock runs faster than real time, and a CPU clock may stand still.
  return task.park(OnSignal::fail, later(kernel.now(), clock.counts_cpu_time() ? std::max(left, millisecond) : left));
}

SysResult sys_nanosleep(Task& task, In<Timespec> duration, Out<Timespec> remaining) {
  return sys_clock_nanosleep(task, ClockId::monotonic, {}, duration, remaining);
}

constexpr std::string_view never_set = "It always fails with EPERM.";

constexpr Syscall clock_rows[] = {
    row<sys_nanosleep>(35, "nanosleep"),
    row<sys_gettimeofday>(96, "gettimeofday"),
    row<sys_settimeofday>(164, "settimeofday").except(never_set),
    row<sys_time>(201, "time"),
    row<sys_clock_settime>(227, "clock_settime").except(never_set),
    row<sys_clock_gettime>(228, "clock_gettime"),
    row<sys_clock_getres>(229, "clock_getres"),
    row<sys_clock_nanosleep>(230, "clock_nanosleep"),
};

}  // namespace

Result<Clock> find_clock(Task& task, ClockId id) {
  switch (id) {
    case ClockId::realtime:
    case ClockId::realtime_coarse:
    case ClockId::realtime_alarm:
    case ClockId::tai:
      return Clock{Clock::Kind::realtime};
    case ClockId::monotonic:
    case ClockId::monotonic_raw:
    case ClockId::monotonic_coarse:
    case ClockId::boottime:
    case ClockId::boottime_alarm:
      return Clock{Clock::Kind::monotonic};
    case ClockId::process_cputime:
      return Clock{Clock::Kind::process_time, task.process.pid};
    case ClockId::thread_cputime:
      return Clock{Clock::Kind::thread_time, task.tid};
  }
  if (static_cast<i32>(id) >= 0) return Errno::einval;
  return find_cpu_clock(task, static_cast<i32>(id));
}

Nanoseconds read_clock(Kernel& kernel, Clock clock) {
  if (!clock.counts_cpu_time()) return clock.kind == Clock::Kind::realtime ? kernel.realtime() : kernel.now();
  kernel.charge_cpu_time();
  return read_cpu_clock(kernel, clock);
}

Nanoseconds read_cpu_clock(Kernel& kernel, Clock clock) {
  if (clock.kind == Clock::Kind::thread_time) {
    const Task* const task = kernel.find_task(clock.owner);
    return task ? task->cpu_time : 0;
  }
  const Process* const process = kernel.find_process(clock.owner);
  return process ? process->usage.cpu_time : 0;
}

Syscalls clock_syscalls() { return clock_rows; }

}  // namespace rex64::sys
