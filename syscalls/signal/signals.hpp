// Sending signals, and taking them.
#pragma once

#include "syscalls/task.hpp"

namespace rex64::sys {

// These check no permissions. They fail, with EAGAIN, only for a real-time signal when too many are queued.
Result<> signal_thread(Task& task, const abi::Siginfo& info);
Result<> signal_process(Process& process, const abi::Siginfo& info);
// As the terminal does: from the kernel, to every member.
void signal_group(Kernel& kernel, Pid group, abi::Signal signal);
// As a failing write raises SIGPIPE or SIGXFSZ.
void raise_signal(Task& task, abi::Signal signal);

bool is_blocked_or_ignored(const Task& task, abi::Signal signal);

// Removes the first of `wanted` that is pending for the thread or its process, whether blocked or not.
std::optional<abi::Siginfo> take_signal(Task& task, abi::SignalSet wanted);

// Replaces the thread's mask until its call ends, as ppoll and sigsuspend do. It may be repeated on each resumption.
void block_signals_during_call(Task& task, abi::SignalSet mask);

}  // namespace rex64::sys
