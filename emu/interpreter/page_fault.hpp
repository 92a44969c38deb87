// A failed translation, as the processor reports it.
#pragma once

#include "emu/memory/address_space.hpp"

namespace rex64::emu {

// The page's entry, ready for the access; or a thrown Fault.
inline PageEntry translate_or_fault(AddressSpace& space, u64 address, Access access, bool is_on_stack = false) {
  const AddressSpace::Translation page = space.translate(address, access);
  if (page) return page.entry;
  if (page.failure == Cause::non_canonical) {
    throw Fault{is_on_stack ? Trap::stack_segment : Trap::general_protection, page.failure, access, address};
  }
  constexpr u32 present = 1;
  constexpr u32 write = 2;
  constexpr u32 user = 4;
  constexpr u32 fetch = 16;
  const bool is_present = address >= address_space_end || space.pages().find(address).allows(Access::read);
  const u32 kind = access == Access::write ? write : access == Access::execute ? fetch : 0;
  throw Fault{Trap::page_fault, page.failure, access, address, user | kind | (is_present ? present : 0)};
}

}  // namespace rex64::emu
