// Memory that has a life outside any one mapping: a file's pages, or shared anonymous memory.
#pragma once

#include <map>
#include <span>

#include "emu/memory/physical_memory.hpp"

namespace rex64::emu {

// On its own this is zero-filled memory of a given size. A file overrides load() or lend() to supply its pages.
// Every mapping of a page gets the same frame, so processes that run one program also share its decoded code.
class MemoryObject {
 public:
  MemoryObject(PhysicalMemory& memory, u64 size) : memory_(memory), size_(size) {}
  MemoryObject(const MemoryObject&) = delete;
  MemoryObject& operator=(const MemoryObject&) = delete;
  virtual ~MemoryObject();

  // The frame that holds the page at `offset`, or null past the end.
  Frame* frame_at(u64 offset);
  // The same, but null unless the page is in memory already.
  Frame* resident_frame(u64 offset) const;
  // The page's bytes for a debugger, or null.
  virtual const u8* peek(u64 offset);

  u64 size() const { return size_; }
  // After shrinking, call AddressSpace::forget() on every space that maps this object.
  void resize(u64 size);

  // These stop at the end of the object and return how many bytes they moved.
  std::size_t read(u64 offset, std::span<u8> bytes);
  std::size_t write(u64 offset, std::span<const u8> bytes);
  // The file has changed at `offsets`: updates the pages that are in memory, and decoded code.
  void reload(Range offsets);
  // Zeroes the whole pages in `offsets`.
  void punch_hole(Range offsets);

  u64 resident_bytes() const { return frames_.size() * page_size; }

 protected:
  // A page at or past size() is wanted. A file that others can lengthen calls resize() here.
  virtual void refresh_size() {}
  // The host's own memory for the page, valid as long as this object; or null, to have a frame filled by load().
  virtual u8* lend(u64 /*offset*/) { return nullptr; }
  // Fills a zeroed page. Returning false makes the access fail as if past the end.
  virtual bool load(u64 /*offset*/, std::span<u8> /*page*/) { return true; }
  // Takes a page out of memory, so that it is loaded again when it is next wanted.
  void evict(u64 offset);

 private:
  void journal(Range offsets) const;

  PhysicalMemory& memory_;
  u64 size_;
  std::map<u64, Frame*> frames_;  // By offset.
};

}  // namespace rex64::emu
