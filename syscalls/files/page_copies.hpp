// The pages of a file that the host cannot map. They are copies, and stores to them go back to the file when asked.
#pragma once

#include <map>
#include <vector>

#include "emu/memory/memory_object.hpp"
#include "host/file.hpp"

namespace rex64::sys {

class PageCopies {
 public:
  explicit PageCopies(const emu::MemoryObject& pages) : pages_(pages) {}

  // The page has just been read from the file.
  void remember(u64 offset, std::span<const u8> page);

  void allow_stores();
  bool allows_stores() const { return allows_stores_; }
  // Of the pages that overlap `offsets`. The file never grows by it.
  Result<> write_back(host::File& file, emu::Range offsets);

 private:
  const emu::MemoryObject& pages_;
  // By offset, and empty until stores are allowed. Stores are found by comparing with these, so they cost the guest
  // nothing, and a page that was only read is never written.
  std::map<u64, std::vector<u8>> as_in_file_;
  bool allows_stores_ = false;
};

}  // namespace rex64::sys
