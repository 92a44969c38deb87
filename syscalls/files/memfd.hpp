// The seals of files that live in memory.
#pragma once

#include "syscalls/files/file.hpp"

namespace rex64::sys {

// F_GET_SEALS and F_ADD_SEALS.
Result<u32> seals_of(File& file);
Result<> add_seals(File& file, u32 seals);

}  // namespace rex64::sys
