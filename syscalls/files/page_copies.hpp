// The pages of a file that the host cannot map. They are copies, and stores to them go back to the file when asked.
#pragma once

#include <map>
#include <vector>

#include "emu/memory/paging.hpp"
#include "host/file.hpp"

namespace rex64::sys {

class PageCopies {
 public:
  // The page has just been read from the file. It has to stay where it is until it is forgotten.
  void remember(u64 offset, std::span<u8> page);
  void forget_from(u64 offset) { pages_.erase(pages_.lower_bound(offset), pages_.end()); }

  void allow_stores();
  bool allows_stores() const { return allows_stores_; }
  // Of the pages that overlap `offsets`. The file never grows by it.
  Result<> write_back(host::File& file, emu::Range offsets);

 private:
  // Stores are found by comparing, so they cost the guest nothing, and a page that was only read is never written.
  struct Copy {
    std::span<u8> page;
    std::vector<u8> as_in_file;  // Empty until stores are allowed.
  };

  std::map<u64, Copy> pages_;  // By offset.
  bool allows_stores_ = false;
};

}  // namespace rex64::sys
