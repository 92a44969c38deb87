// The vDSO: the small shared library that Linux puts into every process.
#pragma once

#include "emu/memory/address_space.hpp"

namespace rex64::loader {

// With the data pages below it, as large as Linux's, so that later mappings get the same addresses as there.
constexpr u64 vdso_area_size = 8 * emu::page_size;

// Maps the area at `start`, and returns the address of the library's ELF header.
u64 map_vdso(emu::AddressSpace& space, u64 start);

}  // namespace rex64::loader
