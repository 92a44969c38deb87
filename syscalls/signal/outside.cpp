// Passes the host's signals in, and the first process's stops out.
#include "syscalls/signal/outside.hpp"

#include "syscalls/files/files.hpp"
#include "syscalls/kernel.hpp"
#include "syscalls/process/host_program.hpp"
#include "syscalls/signal/signals.hpp"

namespace rex64::sys {
namespace {

// Stopping the emulator stops every guest, so the rest of a job first gets this long to run its own handlers.
constexpr Nanoseconds stop_delay = 100 * millisecond;

abi::Signal first_process_stop(Kernel& kernel) {
  const Process* const first = kernel.first_process();
  return first && first->is_stopped ? abi::Signal{first->event->status} : abi::no_signal;
}

void pass_on(Kernel& kernel, const host::OutsideSignal& outside) {
  if (outside.is_about_program) return wake_host_programs(kernel);
  const abi::Signal signal{outside.number};
  const abi::Siginfo info{.signal = signal, .pid = outside.sender_pid, .uid = outside.sender_uid};
  Process* const first = kernel.first_process();
  if (outside.is_from_terminal) {
    signal_group(kernel, foreground_group(kernel).value_or(kernel.starting_state().group_id), signal);
    // A hang-up is for the session's leader.
    if (signal == abi::sighup && first) signal_process(kernel, *first, abi::Siginfo::from_kernel(signal));
    return;
  }
  // A shell continues a whole job. Once the first process has gone, the emulator stands for all that are left.
  for (const auto& [pid, process] : kernel.processes()) {
    if (!first || &process == first || (signal == abi::sigcont && process.group == first->group)) {
      signal_process(kernel, *kernel.find_process(pid), info);
    }
  }
}

}  // namespace

void OutsideSignals::forward(Kernel& kernel, Nanoseconds now) {
  while (const auto outside = kernel.host().take_signal()) {
    if (!outside->is_from_terminal) sent_by_processes_.add(abi::Signal{outside->number});
    is_asked_to_stop_ |= outside->number == abi::sigtstp;
    pass_on(kernel, *outside);
  }
  const abi::Signal stop = first_process_stop(kernel);
  if (stop == abi::no_signal || stop == abi::sigstop) {
    stop_time_.reset();
  } else if (!stop_time_) {
    stop_time_ = now + stop_delay;
  } else if (now >= *stop_time_) {
    stop_emulator(kernel);
  }
}

void OutsideSignals::spread_fatal(Kernel& kernel, abi::Signal signal) const {
  if (sent_by_processes_.has(signal)) signal_group(kernel, kernel.starting_state().group_id, signal);
}

bool OutsideSignals::stop_if_idle(Kernel& kernel) {
  const abi::Signal stop = first_process_stop(kernel);
  // After SIGSTOP, a guest that only sleeps may be about to send SIGCONT.
  const bool may_be_continued =
      stop == abi::sigstop && kernel.processes().size() > 1 && kernel.scheduler().next_alarm() != never;
  return stop != abi::no_signal && !may_be_continued && stop_emulator(kernel);
}

bool OutsideSignals::stop_emulator(Kernel& kernel) {
  stop_time_.reset();
  // A guest that is not trusted must not be able to stop the emulator's own clock.
  const bool is_trusted = !kernel.options().is_confined() && kernel.options().timeout == never;
  if (!std::exchange(is_asked_to_stop_, false) && !is_trusted) return false;
  if (!kernel.host().stop(first_process_stop(kernel))) return false;
  // No SIGCONT follows if the host found our group orphaned and did not stop us.
  for (const Pid pid : *kernel.find_group(kernel.first_process()->group)) {
    continue_process(kernel, *kernel.find_process(pid));
  }
  return true;
}

}  // namespace rex64::sys
