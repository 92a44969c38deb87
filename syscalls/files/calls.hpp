// The rows that each part of the file layer adds to the syscall table.
#pragma once

#include "syscalls/syscall.hpp"

namespace rex64::sys {

Syscalls attribute_calls();
Syscalls copy_calls();
Syscalls descriptor_calls();
Syscalls directory_calls();
Syscalls epoll_calls();
Syscalls event_calls();
Syscalls io_calls();
Syscalls lock_calls();
Syscalls memfd_calls();
Syscalls message_calls();
Syscalls name_calls();
Syscalls open_calls();
Syscalls pipe_calls();
Syscalls poll_calls();
Syscalls socket_calls();
Syscalls status_calls();

}  // namespace rex64::sys
