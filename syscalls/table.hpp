// The table of all syscalls, gathered from the rows that each file keeps beside its handlers.
#pragma once

#include "syscalls/syscall.hpp"

namespace rex64::sys {

// Null for a number that Linux does not have either.
const Syscall* find_syscall(Convention convention, u32 number);
const Syscall* find_syscall(std::string_view name);

std::vector<Syscalls> all_syscalls();

Syscalls advice_syscalls();
Syscalls clock_syscalls();
Syscalls clone_syscalls();
Syscalls credential_syscalls();
Syscalls exec_syscalls();
Syscalls exit_syscalls();
Syscalls futex_syscalls();
Syscalls group_syscalls();
Syscalls kill_syscalls();
Syscalls mapping_syscalls();
Syscalls message_queue_syscalls();
Syscalls prctl_syscalls();
Syscalls remote_memory_syscalls();
Syscalls resource_syscalls();
Syscalls scheduling_syscalls();
Syscalls semaphore_syscalls();
Syscalls shared_memory_syscalls();
Syscalls signal_frame_syscalls();
Syscalls signal_syscalls();
Syscalls system_syscalls();
Syscalls timer_syscalls();
Syscalls unsupported_syscalls();
Syscalls wait_syscalls();

}  // namespace rex64::sys
