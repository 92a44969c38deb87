// A file for the loader that exists only in memory.
#pragma once

#include <memory>
#include <string_view>

#include "emu/memory/memory_object.hpp"

namespace rex64::test {

inline std::shared_ptr<emu::MemoryObject> memory_file(emu::PhysicalMemory& memory, std::string_view bytes) {
  auto file = std::make_shared<emu::MemoryObject>(memory, bytes.size());
  file->write(0, {reinterpret_cast<const u8*>(bytes.data()), bytes.size()});
  return file;
}

}  // namespace rex64::test
