// Memory for host code. A page of it is writable or executable, never both, and changing that is slow, so writes wait
// for commit().
#pragma once

#include <map>
#include <vector>

#include "host/pages.hpp"

namespace rex64::emu::native {

class CodeMemory {
 public:
  explicit CodeMemory(std::size_t size) : pages_(size) {}

  const u8* end() const { return pages_.data() + used_ + appended_.size(); }
  std::size_t room() const { return pages_.data() + pages_.size() - end(); }

  void append(std::span<const u8> code);
  void patch(const u8* place, u32 bytes) { patches_[place - pages_.data()] = bytes; }
  // What came after `place` is never run again.
  void truncate(const u8* place);

  bool has_changes() const { return !appended_.empty() || !patches_.empty(); }
  // Gives false if the host refuses executable memory.
  [[nodiscard]] bool commit();

 private:
  host::Pages pages_;
  std::size_t used_ = 0;
  std::vector<u8> appended_;
  std::map<std::size_t, u32> patches_;  // By offset.
};

}  // namespace rex64::emu::native
