// poll and select.
#include <algorithm>

#include "syscalls/files/calls.hpp"
#include "syscalls/files/poll/waiting.hpp"
#include "syscalls/kernel.hpp"
#include "syscalls/signal/signals.hpp"

namespace rex64::sys {

Result<> use_signal_mask(Task& task, In<abi::SignalSet> mask, u64 size) {
  if (!mask) return {};
  if (size != sizeof(abi::SignalSet)) return Errno::einval;
  block_signals_during_call(task, REX64_TRY(mask.load()));
  return {};
}

bool has_timed_out(Task& task, Nanoseconds timeout) {
  if (timeout == never || task.is_interrupted()) return false;
  if (timeout == 0) return true;
  const Nanoseconds deadline = task.deadline_after(timeout);
  return task.kernel.now() >= deadline;
}

namespace {

SysResult wait_for_any(Task& task, std::span<const Probe> probes, Nanoseconds timeout) {
  if (has_timed_out(task, timeout)) return 0;
  Nanoseconds wake_time = task.deadline_after(timeout);
  for (const Probe& probe : probes) {
    // select may have no use for a hang-up, which would then wake it for ever.
    if (!probe.ready) wake_time = std::min(wake_time, probe.file->watch(task, probe.events));
  }
  return task.park(OnSignal::fail, wake_time);
}

// Runs a call that leaves the time that remains in its argument.
template <class Time, class Run>
SysResult counting_down(Task& task, InOut<Time> time, Nanoseconds timeout, Run run) {
  if (timeout == 0 || timeout == never) return run();
  const Nanoseconds deadline = task.deadline_after(timeout);
  const SysResult result = run();
  if (!result.is_parked() || task.is_interrupted()) {
    std::ignore = time.store(Time::from(std::max<Nanoseconds>(deadline - task.kernel.now(), 0)));
  }
  return result;
}

SysResult poll(Task& task, InOut<abi::Pollfd> requests, u32 count, Nanoseconds timeout) {
  if (count > descriptor_limit(task)) return Errno::einval;
  std::vector<abi::Pollfd> entries(count);
  REX64_TRY(requests.load_all(entries));
  std::vector<Probe> probes;
  for (abi::Pollfd& entry : entries) {
    const auto file = file_of(task, {entry.descriptor});
    entry.ready = file || entry.descriptor < 0 ? 0 : abi::pollnval;
    if (file) probes.push_back({*file, entry.events});
  }
  probe_all(task, probes);
  u32 found = 0;
  auto probe = probes.begin();
  for (abi::Pollfd& entry : entries) {
    if (entry.descriptor >= 0 && !entry.ready) entry.ready = u16(probe++->ready);
    found += entry.ready != 0;
  }
  REX64_TRY(requests.store_all(entries));
  return found ? found : wait_for_any(task, probes, timeout);
}

SysResult sys_poll(Task& task, InOut<abi::Pollfd> requests, u32 count, i32 milliseconds) {
  return poll(task, requests, count, from_milliseconds(milliseconds));
}

SysResult sys_ppoll(Task& task, InOut<abi::Pollfd> requests, u32 count, InOut<abi::Timespec> time,
                    In<abi::SignalSet> mask, u64 mask_size) {
  const Nanoseconds timeout = REX64_TRY(load_timeout(time));
  REX64_TRY(use_signal_mask(task, mask, mask_size));
  return counting_down(task, time, timeout, [&] { return poll(task, requests, count, timeout); });
}

// One of select's three sets.
struct DescriptorSet {
  InOut<u64> pointer;
  u32 asked;     // The event that it waits for,
  u32 accepted;  // and those that it takes for an answer.
  std::vector<u64> words{};

  bool has(i32 number) const { return pointer && (words[number / 64] >> number % 64 & 1); }
  void remove(i32 number) { words[number / 64] &= ~(u64{1} << number % 64); }
};

SysResult select(Task& task, i32 count, InOut<u64> to_read, InOut<u64> to_write, InOut<u64> urgent,
                 Nanoseconds timeout) {
  if (count < 0) return Errno::einval;
  count = std::min(count, task.descriptors->capacity());
  DescriptorSet sets[] = {{to_read, abi::pollin, abi::pollin | abi::poll_always},
                          {to_write, abi::pollout, abi::pollout | abi::pollerr},
                          {urgent, abi::pollpri, abi::pollpri}};
  for (DescriptorSet& set : sets) {
    set.words.resize(set.pointer ? (count + 63) / 64 : 0);
    REX64_TRY(set.pointer.load_all(set.words));
    if (set.pointer && count % 64) set.words.back() &= (u64{1} << count % 64) - 1;
  }
  std::vector<Probe> probes;
  std::vector<i32> numbers;
  for (i32 number = 0; number < count; ++number) {
    u32 events = 0;
    for (const DescriptorSet& set : sets) events |= set.has(number) ? set.asked : 0;
    if (!events) continue;
    probes.push_back({REX64_TRY(file_of(task, {number})), events});
    numbers.push_back(number);
  }
  probe_all(task, probes);
  u32 found = 0;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    for (DescriptorSet& set : sets) {
      if (set.has(numbers[i]) && !(probes[i].ready & set.accepted)) set.remove(numbers[i]);
      found += set.has(numbers[i]);
    }
  }
  const SysResult result = found ? found : wait_for_any(task, probes, timeout);
  if (result.is_parked()) return result;
  for (const DescriptorSet& set : sets) REX64_TRY(set.pointer.store_all(set.words));
  return result;
}

SysResult sys_select(Task& task, i32 count, InOut<u64> to_read, InOut<u64> to_write, InOut<u64> urgent,
                     InOut<abi::Timeval> time) {
  Nanoseconds timeout = never;
  if (const auto given = REX64_TRY(time.load_unless_null())) {
    constexpr i64 per_second = second / microsecond;  // Here alone, Linux carries spare microseconds.
    const abi::Timeval carried{later(given->seconds, given->fraction / per_second), given->fraction % per_second};
    timeout = REX64_TRY(carried.nanoseconds());
  }
  return counting_down(task, time, timeout, [&] { return select(task, count, to_read, to_write, urgent, timeout); });
}

SysResult sys_pselect6(Task& task, i32 count, InOut<u64> to_read, InOut<u64> to_write, InOut<u64> urgent,
                       InOut<abi::Timespec> time, In<abi::SizedSignalSet> sized_mask) {
  const Nanoseconds timeout = REX64_TRY(load_timeout(time));
  if (const auto mask = REX64_TRY(sized_mask.load_unless_null())) {
    REX64_TRY(use_signal_mask(task, {task.space(), mask->address}, mask->size));
  }
  return counting_down(task, time, timeout, [&] { return select(task, count, to_read, to_write, urgent, timeout); });
}

constexpr Syscall poll_rows[] = {
    row<sys_poll>(7, "poll"),
    row<sys_select>(23, "select"),
    row<sys_pselect6>(270, "pselect6"),
    row<sys_ppoll>(271, "ppoll"),
};

}  // namespace

Syscalls poll_calls() { return poll_rows; }

}  // namespace rex64::sys
