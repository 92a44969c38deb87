// What the MMU tells whoever records a run: enough to do the same to another memory.
#pragma once

#include "emu/memory/address_space.hpp"

namespace rex64::emu {

// A call that changes an address space, as data.
struct SpaceChange {
  enum class Kind : u8 {
    fork,  // This space has been made as a copy of `parent`.
    destroy,
    map,
    unmap,
    protect,
    relabel,
    discard,
    move,
    limit_stack,
    touch,  // An access is about to need more than the page table has.
    write,  // By anything but the processor. The bytes come later: see AddressSpace::view().
  };

  Kind kind;
  Range range{};
  u64 number = 0;  // Where `range` moves to, or the stack's limit.
  Protection protection{};
  Access access = Access::read;
  Rights rights = Rights::guest;
  const Region* region = nullptr;  // The one to map.
  const AddressSpace* parent = nullptr;
};

class MemoryJournal {
 public:
  virtual ~MemoryJournal() = default;

  // It comes before the change, except for `fork` and `relabel`.
  virtual void on_change(const AddressSpace& space, const SpaceChange& change) = 0;
  // The last `size` bytes that were viewed for writing have been left alone after all.
  virtual void on_unwritten(u64 size) = 0;

  // An address space is about to show this page of the object.
  virtual void on_object_page(const Region& region, u64 offset, Frame& frame) = 0;
  // These bytes are about to change or go, and not through an address space.
  virtual void on_object_change(const MemoryObject& object, Range offsets) = 0;
  virtual void on_object_resized(const MemoryObject& object) = 0;
  virtual void on_object_end(const MemoryObject& object) = 0;

  // A guarded frame is about to be written or freed. It is guarded no longer.
  virtual void on_guarded_write(Frame& frame) = 0;
};

}  // namespace rex64::emu
