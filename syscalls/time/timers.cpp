// alarm, setitimer and POSIX timers, which are all one mechanism.
#include "syscalls/time/timers.hpp"

#include "syscalls/kernel.hpp"
#include "syscalls/signal/signals.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

using Notify = abi::Sigevent::Notify;

constexpr u64 most_timers = 1 << 16;

struct Setting {
  Nanoseconds interval = 0;
  Nanoseconds value = 0;  // Zero is disarmed.

  template <class Time>
  static Result<Setting> from(const abi::TimerSetting<Time>& setting) {
    return Setting{REX64_TRY(setting.interval.nanoseconds()), REX64_TRY(setting.value.nanoseconds())};
  }
  template <class Time>
  abi::TimerSetting<Time> as() const {
    return {Time::from(interval), Time::from(value)};
  }
};

Nanoseconds timer_time(Kernel& kernel, const Timer& timer) {
  return timer.clock.counts_cpu_time() ? read_clock(kernel, timer.clock) : kernel.now();
}

void set_expiry(Kernel& kernel, Process& process, i32 id, Nanoseconds expiry) {
  Timer& timer = process.timers.by_id.at(id);
  if (!timer.clock.counts_cpu_time()) {
    kernel.scheduler().cancel_alarm({timer.expiry, process.pid, id});
    kernel.scheduler().set_alarm({expiry, process.pid, id});
  } else if (expiry == never) {
    process.timers.on_cpu_time.erase(id);
  } else {
    process.timers.on_cpu_time.insert(id);
  }
  timer.expiry = expiry;
}

Setting read_timer(Kernel& kernel, const Timer& timer) {
  const Nanoseconds now = timer_time(kernel, timer);
  return {timer.interval, timer.expiry == never ? 0 : std::max(timer.expiry - now, microsecond)};
}

// Returns the old setting.
Setting set_timer(Task& task, i32 id, Setting setting, bool is_absolute) {
  Kernel& kernel = task.kernel;
  Timer& timer = task.process.timers.by_id.at(id);
  const Setting old = read_timer(kernel, timer);
  const Nanoseconds delay = setting.value - (is_absolute ? read_clock(kernel, timer.clock) : 0);
  timer.interval = setting.value == 0 ? 0 : setting.interval;
  timer.overruns = 0;
  // A timer that is armed for longer than we can count must still read as armed.
  const Nanoseconds expiry = std::min(later(timer_time(kernel, timer), delay), never - 1);
  set_expiry(kernel, task.process, id, setting.value == 0 ? never : expiry);
  return old;
}

void delete_timers_from(Kernel& kernel, Process& process, i32 lowest_id) {
  auto& timers = process.timers.by_id;
  for (auto it = timers.lower_bound(lowest_id); it != timers.end(); it = timers.erase(it)) {
    set_expiry(kernel, process, it->first, never);
  }
}

void send_timer_signal(Kernel& kernel, Process& process, i32 id, const abi::Sigevent& event, i64 expirations) {
  Task* const thread = event.notify == Notify::thread_id ? kernel.find_task(event.thread) : nullptr;
  if (event.notify == Notify::none || (event.notify == Notify::thread_id && !thread)) return;
  const auto saturated = [](i64 count) {
    return static_cast<u32>(std::min<i64>(count, std::numeric_limits<i32>::max()));
  };
  if (abi::Siginfo* const queued = (thread ? thread->pending : process.pending).find_timer(event.signal, id)) {
    queued->uid = saturated(queued->uid + expirations);
    return;
  }
  const abi::Siginfo info = id < 0 ? abi::Siginfo::from_kernel(event.signal)
                                   : abi::Siginfo{.signal = event.signal,
                                                  .code = abi::code::timer,
                                                  .pid = id,
                                                  .uid = saturated(expirations - 1),
                                                  .value = event.value};
  if (thread) {
    signal_thread(*thread, info);
  } else {
    signal_process(kernel, process, info);
  }
}

Result<i32> find_itimer(Task& task, abi::Itimer which) {
  constexpr abi::Signal signals[] = {abi::sigalrm, abi::sigvtalrm, abi::sigprof};
  const auto index = static_cast<u32>(which);
  if (index >= std::size(signals)) return Errno::einval;
  const Clock clock = which == abi::Itimer::real ? Clock{} : Clock{Clock::Kind::process_time, task.process.pid};
  return task.process.timers.by_id.try_emplace(~static_cast<i32>(index), Timer{clock, {.signal = signals[index]}})
      .first->first;
}

Result<Timer*> find_posix_timer(Task& task, i32 id) {
  const auto found = task.process.timers.by_id.find(id);
  if (id < 0 || found == task.process.timers.by_id.end()) return Errno::einval;
  return &found->second;
}

SysResult sys_getitimer(Task& task, abi::Itimer which, Out<abi::Itimerval> setting) {
  const i32 id = REX64_TRY(find_itimer(task, which));
  return setting.store(read_timer(task.kernel, task.process.timers.by_id.at(id)).as<abi::Timeval>());
}

SysResult sys_setitimer(Task& task, abi::Itimer which, In<abi::Itimerval> setting, Out<abi::Itimerval> old_setting) {
  const abi::Itimerval given = REX64_TRY(setting.load_unless_null()).value_or(abi::Itimerval{});
  const Setting wanted = REX64_TRY(Setting::from(given));
  const Setting old = set_timer(task, REX64_TRY(find_itimer(task, which)), wanted, false);
  return old_setting.store_unless_null(old.as<abi::Timeval>());
}

SysResult sys_alarm(Task& task, u32 seconds) {
  const Nanoseconds left = set_timer(task, *find_itimer(task, abi::Itimer::real), {0, seconds * second}, false).value;
  return left == 0 ? 0 : std::max<i64>(later(left, second / 2) / second, 1);
}

SysResult sys_timer_create(Task& task, abi::ClockId clock_id, In<abi::Sigevent> event_pointer, Out<i32> id_pointer) {
  Timers& timers = task.process.timers;
  const i32 id = timers.next_id;
  const abi::Sigevent event =
      REX64_TRY(event_pointer.load_unless_null()).value_or(abi::Sigevent{static_cast<u64>(id), abi::sigalrm});
  const Clock clock = REX64_TRY(find_clock(task, clock_id));
  const bool is_others_clock = clock.kind == Clock::Kind::process_time && clock.owner != task.process.pid;
  if (is_others_clock || (clock_id >= abi::ClockId::monotonic_raw && clock_id <= abi::ClockId::monotonic_coarse)) {
    return Errno::eopnotsupp;
  }
  const bool has_target = event.notify == Notify::thread_id
                              ? task.process.threads.contains(event.thread)
                              : event.notify == Notify::signal || event.notify == Notify::thread;
  if (event.notify != Notify::none && !(has_target && is_valid(event.signal))) return Errno::einval;
  if (timers.by_id.size() >= std::min(task.process.limit(abi::Resource::pending_signals), most_timers) ||
      id == std::numeric_limits<i32>::max()) {
    return Errno::eagain;
  }
  REX64_TRY(id_pointer.store(id));
  timers.by_id.emplace(timers.next_id++, Timer{clock, event});
  return 0;
}

SysResult sys_timer_settime(Task& task, i32 id, Flags<abi::TimerFlag> flags, In<abi::Itimerspec> setting,
                            Out<abi::Itimerspec> old_setting) {
  if (!setting) return Errno::einval;
  const abi::Itimerspec given = REX64_TRY(setting.load());
  const Setting wanted = REX64_TRY(Setting::from(given));
  REX64_TRY(find_posix_timer(task, id));
  return old_setting.store_unless_null(
      set_timer(task, id, wanted, flags.has(abi::TimerFlag::absolute)).as<abi::Timespec>());
}

SysResult sys_timer_gettime(Task& task, i32 id, Out<abi::Itimerspec> setting) {
  return setting.store(read_timer(task.kernel, *REX64_TRY(find_posix_timer(task, id))).as<abi::Timespec>());
}

SysResult sys_timer_getoverrun(Task& task, i32 id) { return REX64_TRY(find_posix_timer(task, id))->overruns; }

SysResult sys_timer_delete(Task& task, i32 id) {
  REX64_TRY(find_posix_timer(task, id));
  set_expiry(task.kernel, task.process, id, never);
  task.process.timers.by_id.erase(id);
  return 0;
}

constexpr Syscall timer_rows[] = {
    row<sys_getitimer>(36, "getitimer"),
    row<sys_alarm>(37, "alarm"),
    row<sys_setitimer>(38, "setitimer"),
    row<sys_timer_create>(222, "timer_create").except("It cannot follow another process's CPU clock."),
    row<sys_timer_settime>(223, "timer_settime"),
    row<sys_timer_gettime>(224, "timer_gettime"),
    row<sys_timer_getoverrun>(225, "timer_getoverrun"),
    row<sys_timer_delete>(226, "timer_delete"),
};

}  // namespace

void Timers::note_delivery(const abi::Siginfo& info) {
  if (const auto found = by_id.find(info.pid); found != by_id.end())
    found->second.overruns = static_cast<i32>(info.uid);
}

void expire_timer(Kernel& kernel, Process& process, i32 id, Nanoseconds now) {
  const Timer& timer = process.timers.by_id.at(id);
  const Nanoseconds lateness = now - timer.expiry;
  const i64 expirations = timer.interval == 0 ? 1 : lateness / timer.interval + 1;
  set_expiry(kernel, process, id, timer.interval == 0 ? never : later(now, timer.interval - lateness % timer.interval));
  send_timer_signal(kernel, process, id, timer.event, expirations);
}

void check_cpu_timers(Kernel& kernel, Process& process) {
  const std::set<i32>& armed = process.timers.on_cpu_time;
  for (auto it = armed.begin(); it != armed.end();) {
    const i32 id = *it++;
    const Timer& timer = process.timers.by_id.at(id);
    const Nanoseconds now = read_cpu_clock(kernel, timer.clock);
    if (now >= timer.expiry) expire_timer(kernel, process, id, now);
  }

  abi::Rlimit& limit = process.limits[static_cast<u32>(abi::Resource::cpu)];
  const u64 seconds = process.usage.cpu_time / second;
  if (seconds >= limit.hard) {
    signal_process(kernel, process, abi::Siginfo::from_kernel(abi::sigkill));
  } else if (seconds >= limit.soft) {
    ++limit.soft;  // Linux, too, moves the limit on to repeat the warning every second.
    signal_process(kernel, process, abi::Siginfo::from_kernel(abi::sigxcpu));
  }
}

void delete_posix_timers(Kernel& kernel, Process& process) { delete_timers_from(kernel, process, 0); }

void delete_all_timers(Kernel& kernel, Process& process) {
  delete_timers_from(kernel, process, std::numeric_limits<i32>::min());
}

Syscalls timer_syscalls() { return timer_rows; }

}  // namespace rex64::sys
