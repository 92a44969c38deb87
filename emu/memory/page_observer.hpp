// What the MMU tells an observer: how mappings change, and how pages get their frames.
#pragma once

#include "emu/memory/paging.hpp"

namespace rex64::emu {

class AddressSpace;
struct Frame;

struct PageEvent {
  enum class Kind : u8 {
    mapped,
    unmapped,
    protection_changed,
    stack_grown,
    zero_page_shared,  // This and the next two are first touches.
    zero_page_made,
    object_page_mapped,
    page_copied,     // On a write.
    page_reclaimed,  // The same, but nobody shared the frame any more.
    tlb_filled,
  };

  Kind kind;
  Range range;
  Access access = Access::read;
  const Frame* frame = nullptr;
};

class PageObserver {
 public:
  virtual ~PageObserver() = default;
  // The change has been made. The observer must not touch the space, other than by peek().
  virtual void on_page(const AddressSpace& space, const PageEvent& event) = 0;
};

}  // namespace rex64::emu
