// The two old ways into Linux that 64-bit programs still use: INT 0x80 and the vsyscall page.
#pragma once

#include "syscalls/syscall.hpp"

namespace rex64::sys {

Syscalls i386_syscalls();

// If the fault was a call into the vsyscall page, makes the syscall, returns to the caller, and says so.
bool serve_vsyscall(Task& task, const emu::Fault& fault);

}  // namespace rex64::sys
