// Tells a program's own code from that of the C library and the rest of its runtime.
#pragma once

#include "names.hpp"

namespace rex64::trace {

bool is_runtime_library(const Module& module);

// Sorted.
std::vector<AddressRange> own_code(const Names& names);
// Empty unless the program is one whose own code cannot be told.
std::string why_libc_is_unknown(const Names& names);

// Whether the program can load a library or run another program later.
bool can_load_code(const Names& names);

}  // namespace rex64::trace
