// A thread to look at, whether it is the kernel's or one of the past.
#pragma once

#include "rex64/observer.hpp"
#include "syscalls/task.hpp"

namespace rex64::api {

struct ThreadView {
  Moment at;
  const emu::CpuState& cpu;
  const sys::Memory& memory;

  const emu::AddressSpace& space() const { return *memory.space; }
};

}  // namespace rex64::api
