// The frame that a signal handler finds on its stack.
#pragma once

#include "syscalls/task.hpp"

namespace rex64::sys {

// Saves the thread's registers and `mask` on its stack and points it at the handler. False if the stack has no room.
[[nodiscard]] bool enter_handler(Task& task, const abi::Siginfo& info, const abi::Sigaction& action,
                                 abi::SignalSet mask);

}  // namespace rex64::sys
