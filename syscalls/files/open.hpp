// Opening what a path leads to.
#pragma once

#include "syscalls/files/path.hpp"

namespace rex64::sys {

// Never waits: the reading end of a FIFO opens at once, and the writing end fails with ENXIO if it has no reader.
Result<std::shared_ptr<File>> open_target(Task& task, const Target& target, u32 flags, u32 mode = 0);

// Whether the thread may read, write or execute the target, as access(2) asks.
Result<> check_access(Task& task, const Target& target, u32 access);

Result<std::string> read_link(Task& task, const Target& target);

// The bits of `mode` that a file may be given: a confined guest makes no set-user-ID programs for the host.
u32 permitted_mode(const Task& task, u32 mode);
u32 creation_mode(const Task& task, u32 mode);

}  // namespace rex64::sys
