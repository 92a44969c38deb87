// The sorted regions of an address space: what may be touched, and where its contents come from.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "emu/memory/memory_object.hpp"

namespace rex64::emu {

struct Region {
  Range range{};
  Protection protection{};
  std::shared_ptr<MemoryObject> object{};  // Null for private memory that starts as zeroes.
  u64 offset = 0;                          // Where range.start lies in the object.
  bool is_shared = false;                  // Writes go to the object, not to a private copy.
  bool grows_down = false;                 // A touch below it extends it, as a stack.
  u32 attributes = 0;                      // The owner's own bits. Regions merge only when these are equal.
  std::string name{};                      // A path, "[stack]", "[heap]" or nothing.

  u64 offset_of(u64 address) const { return offset + (address - range.start); }
};

// All ranges are page-aligned. Neighbours that could be one region are one.
class RegionMap {
 public:
  using Regions = std::map<u64, Region>;  // By end address, so that upper_bound finds an address's region.

  const Regions& all() const { return regions_; }
  const Region* find(u64 address) const;
  // The region that holds `address`, or else the first one above it.
  const Region* find_from(u64 address) const;

  bool is_free(Range range) const;
  bool is_covered(Range range) const;
  u64 mapped_bytes() const { return mapped_bytes_; }

  // The start of the highest, or lowest, `size` free bytes within `bounds`. Stacks keep their guard gaps.
  std::optional<u64> highest_gap(u64 size, Range bounds) const;
  std::optional<u64> lowest_gap(u64 size, Range bounds) const;

  // The free space that Linux keeps below a stack.
  static constexpr u64 stack_guard_gap = 256 * page_size;

  void insert(Region region);  // Its range must be free.
  void erase(Range range);

  // Applies `change` to the parts of regions that lie within `range`. It must leave their ranges alone.
  template <class Change>
  void update(Range range, Change change) {
    split_at(range.start);
    split_at(range.end);
    for (auto it = regions_.upper_bound(range.start); it != regions_.end() && it->first <= range.end; ++it) {
      change(it->second);
    }
    merge_around(range);
  }

 private:
  void split_at(u64 address);
  void merge_around(Range range);
  Range usable_part(Range gap, Range bounds) const;

  Regions regions_;
  std::map<u64, u64> gaps_{{address_space_end, 0}};  // From end to start. Searches skip packed regions this way.
  u64 mapped_bytes_ = 0;
};

}  // namespace rex64::emu
