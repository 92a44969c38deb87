// The first stack: a program's arguments, its environment and the auxiliary vector.
#pragma once

#include "loader/load.hpp"

namespace rex64::loader {

// Where the parts of the image were put, for the auxiliary vector to tell.
struct Placement {
  u64 headers = 0;
  u16 header_count = 0;
  u64 entry = 0;
  u64 interpreter = 0;
  u64 vdso = 0;
};

// Maps the stack, large enough for the launch's strings, or says that they are too many.
Result<void> map_stack(emu::AddressSpace& space, const Launch& launch, bool is_executable);

// Fills the stack, and records in `image` the stack pointer and what lies above it.
Result<void> fill_stack(emu::AddressSpace& space, const Launch& launch, const Placement& placement, Image& image);

}  // namespace rex64::loader
