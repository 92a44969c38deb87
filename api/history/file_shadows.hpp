// Private copies of the pages that the host lends from its files. Another process can change those at any moment, which
// no replay could repeat; a copy changes only where the record says so.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <unordered_map>

#include "emu/memory/memory_object.hpp"

namespace rex64::history {

class FileShadows {
 public:
  struct Owner {
    const emu::MemoryObject* object;
    u64 offset;
  };

  FileShadows() = default;
  FileShadows(const FileShadows&) = delete;
  FileShadows& operator=(const FileShadows&) = delete;
  ~FileShadows();

  // These two give a borrowed frame other bytes, and do nothing to other frames. Flush the TLB after them.
  void cover(emu::Frame& frame, Owner owner);
  void uncover(emu::Frame& frame);

  void before_write(emu::Frame& frame);
  // Passes on to the files the bytes that the guest has changed. If it returns true, flush the TLB.
  bool write_back();
  // Looks at the next few pages of shared mappings, and gives those that another process has changed.
  std::vector<Owner> find_changed(std::size_t most_pages);

 private:
  using Page = std::array<u8, emu::page_size>;
  struct Shadow {
    u8* file_bytes = nullptr;
    Page bytes;
  };
  struct Dirty {
    emu::Frame* frame;
    Page before;
  };

  std::unordered_map<emu::Frame*, Shadow> shadows_;
  std::map<emu::Frame*, Owner> shared_;
  emu::Frame* last_checked_ = nullptr;
  std::vector<Dirty> dirty_;
};

}  // namespace rex64::history
