// The emulator's own signals. A process has one set of handlers, so this is the one part of a host that is global.
#pragma once

#include "host/host.hpp"

namespace rex64::host {

// Both give 0 for a signal that the other side lacks.
int to_host_signal(i32 signal);
i32 to_linux_signal(int signal);

// Notes in `starting_state` which signals are ignored and blocked now.
void read_signal_state(StartingState& starting_state);
// For a child that is about to execute a program. No signal is caught afterwards.
void set_signal_state(u64 ignored_signals, u64 blocked_signals);

// From now on signals are kept for take_caught_signal(), and interrupt `poller`. Null ends that.
void catch_signals(Poller* poller);
std::optional<OutsideSignal> take_caught_signal();

// Does to this process what the signal does by default.
void take_default_action(i32 signal);

}  // namespace rex64::host
