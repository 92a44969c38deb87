// GDB has signal numbers of its own, the same on every system. LLDB uses Linux's.
#pragma once

#include "packets.hpp"

namespace rex64::debug {

constexpr int sigint = 2, sigtrap = 5, sigkill = 9, sigstop = 19, sigttou = 22, last_signal = 64;

int to_gdb_signal(int signal);
// Zero for one that Linux lacks.
int from_gdb_signal(u64 number);

}  // namespace rex64::debug
