// Questions about a process's memory, living or dead. Asking them changes nothing.
#pragma once

#include <vector>

#include "rex64/symbols.hpp"
#include "syscalls/task.hpp"

namespace rex64::api {

constexpr u64 word_size = 8;

struct ProcessView {
  const sys::Memory& memory;
  std::vector<Module> modules;

  const Module* module_at(u64 address) const;
  const emu::Region* region_at(u64 address) const { return memory.space->regions().find(address); }
  bool allows(u64 address, emu::Access access) const;
  std::optional<u64> word_at(u64 address) const;
  // Whether the address could be a return address.
  bool follows_call(u64 address) const;
};

}  // namespace rex64::api
