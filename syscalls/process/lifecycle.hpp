// The steps in a process's life that several syscalls, and signals, share.
#pragma once

#include "syscalls/files/files.hpp"
#include "syscalls/outcome.hpp"

namespace rex64::sys {

// It has all that it inherits from the host, but no files and an empty memory.
Task& make_first_task(Kernel& kernel, std::shared_ptr<const host::Credentials> credentials);

// Replaces the thread's program. After an error nothing has changed.
std::optional<ExecError> execute(Task& task, const ExecutablePath& where, std::vector<std::string> arguments,
                                 std::vector<std::string> environment);

// Releases the robust futexes that the thread holds, and whoever waits to join it or for its vfork to end.
void leave_memory(Task& task);
void end_other_threads(Task& task);
// `task.process` may be gone afterwards.
void exit_process(Task& task, ChildEvent end, std::optional<Crash> crash = std::nullopt);

// Tells the parent of an exit, a stop or a continuation. A zombie that nobody will wait for is removed.
void notify_parent(Kernel& kernel, Process& process, ChildEvent event);
abi::Siginfo child_signal(const Process& child, abi::Signal signal);

// The process `pid`, or the process of the thread `pid`, or for 0 the caller's. Fails with ESRCH.
Result<Process*> find_process_or_own(Task& task, Pid pid);
Result<Task*> find_task_or_own(Task& task, Pid tid);

abi::Rusage to_rusage(const Usage& usage);
// For the resources that the host has no limits of its own for.
std::array<abi::Rlimit, abi::resource_count> default_limits();

}  // namespace rex64::sys
