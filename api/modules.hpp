// Finds the ELF files that a process has mapped, and reads each of them once.
#pragma once

#include <map>

#include "rex64/symbols.hpp"
#include "syscalls/task.hpp"

namespace rex64::api {

class Modules {
 public:
  // The program comes first.
  std::vector<Module> of(const sys::Memory& memory);

 private:
  std::shared_ptr<const SymbolFile> file_of(const std::shared_ptr<emu::MemoryObject>& object);

  std::map<std::weak_ptr<emu::MemoryObject>, std::shared_ptr<const SymbolFile>, std::owner_less<>> files_;
};

}  // namespace rex64::api
