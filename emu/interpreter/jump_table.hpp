// Where recent indirect jumps and returns went: from a guest address to its record with one comparison.
#pragma once

#include <array>
#include <initializer_list>

#include "emu/interpreter/record.hpp"

namespace rex64::emu {

// A place where execution can start: any instruction of a block will do.
struct EntryPoint {
  u32 offset;    // Of its record among all records, in bytes. Zero is no record.
  u32 position;  // How many instructions come before it in the block.

  explicit operator bool() const { return offset != 0; }
};

// Direct-mapped, and it starts as zeroed memory. A displaced entry moves to the neighbouring slot, where only find()
// looks, so two hot targets that share a slot stay cheap.
class JumpTable {
 public:
  struct Entry {
    u64 address;
    EntryPoint point;
  };

  void initialise() { empty(0); }

  static constexpr u32 slot(u64 address) { return address % entry_count; }
  REX64_INLINE u64 address_at(std::size_t place) const { return entries_[place].address; }
  REX64_INLINE const EntryPoint& point_at(std::size_t place) const { return entries_[place].point; }

  EntryPoint find(u64 address) {
    const Entry& first = entries_[slot(address)];
    if (first.address == address) return first.point;
    const Entry second = entries_[slot(address) ^ 1];
    if (second.address != address || !second.point) return {};
    empty(slot(address) ^ 1);
    insert(address, second.point);
    return second.point;
  }

  void insert(u64 address, EntryPoint point) {
    Entry& first = entries_[slot(address)];
    if (first.point && slot(first.address) == slot(address)) entries_[slot(address) ^ 1] = first;
    first = {address, point};
  }

  void erase(u64 address) {
    for (const u32 place : {slot(address), slot(address) ^ 1}) {
      if (entries_[place].address == address) empty(place);
    }
  }

 private:
  static constexpr u32 entry_count = 1 << 14;

  // Gives the slot an address that cannot be looked up there. Zero does that for every slot but the first.
  void empty(u32 place) { entries_[place] = {.address = ~u64{place}, .point = {}}; }

  std::array<Entry, entry_count> entries_;
};

}  // namespace rex64::emu
