// What the rest of the kernel asks of futexes.
#pragma once

#include "syscalls/task.hpp"

namespace rex64::sys {

// The thread is leaving its memory: passes on the locks that it holds, and wakes whoever joins it.
void release_futexes(Task& task);

}  // namespace rex64::sys
