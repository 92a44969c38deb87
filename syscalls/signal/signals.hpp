// Sending signals, and taking them.
#pragma once

#include "syscalls/task.hpp"

namespace rex64::sys {

// These check no permissions. They return false, having sent nothing, when too many real-time signals are queued.
bool signal_thread(Task& task, const abi::Siginfo& info);
bool signal_process(Kernel& kernel, Process& process, const abi::Siginfo& info);
// As the terminal does: from the kernel, to every member.
void signal_group(Kernel& kernel, Pid group, abi::Signal signal);
// As a failing write raises SIGPIPE or SIGXFSZ.
void raise_signal(Task& task, abi::Signal signal);

bool is_blocked_or_ignored(const Task& task, abi::Signal signal);

// Removes the first of `wanted` that is pending for the thread or its process, whether blocked or not.
std::optional<abi::Siginfo> take_signal(Task& task, abi::SignalSet wanted);

// Replaces the thread's mask until its call ends, as ppoll and sigsuspend do. It may be repeated on each resumption.
void block_signals_during_call(Task& task, abi::SignalSet mask);
void restore_mask_after_call(Task& task);
void set_signal_mask(Task& task, abi::SignalSet mask);

// What a signal does when its action is SIG_DFL.
constexpr auto harmless_signals = abi::SignalSet::of({abi::sigchld, abi::sigcont, abi::sigurg, abi::sigwinch});
constexpr auto stop_signals = abi::SignalSet::of({abi::sigstop, abi::sigtstp, abi::sigttin, abi::sigttou});

bool is_ignored(const Process& process, abi::Signal signal);
void discard_signals(Kernel& kernel, Process& process, abi::SignalSet signals);
void continue_process(Kernel& kernel, Process& process);
// A signal that cannot be blocked or ignored: if it was, it kills.
void force_signal(Task& task, const abi::Siginfo& info);
// Acts on the thread's pending signals, which may interrupt its parked call, stop it or end it.
void deliver_signals(Task& task);
// Turns a fault into its signal.
void handle_fault(Task& task, const emu::Fault& fault);

}  // namespace rex64::sys
