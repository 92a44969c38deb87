// Finds a thread's own variables, such as errno.
#pragma once

#include "packets.hpp"
#include "rex64/machine.hpp"

namespace rex64::debug {

// Where the current thread's block for a module begins. `link_map` is the dynamic linker's record of the module, or
// zero for a static program. Throws Refusal if the thread has no such block yet.
u64 thread_storage_of(const Machine& machine, u64 link_map);

}  // namespace rex64::debug
