// A set of addresses, made of ranges.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "emu/memory/paging.hpp"

namespace rex64::emu {

class RangeSet {
 public:
  RangeSet() = default;
  // The ranges may be empty, overlap and come in any order.
  explicit RangeSet(std::vector<Range> ranges) {
    std::ranges::sort(ranges, {}, &Range::start);
    for (const Range range : ranges) {
      if (range.start >= range.end) continue;
      if (ranges_.empty() || ranges_.back().end < range.start) ranges_.push_back(range);
      ranges_.back().end = std::max(ranges_.back().end, range.end);
    }
  }

  // The lowest member from `address` on, or else the highest address there is.
  u64 first_from(u64 address) const {
    const auto range = std::ranges::upper_bound(ranges_, address, {}, &Range::end);
    return range == ranges_.end() ? std::numeric_limits<u64>::max() : std::max(range->start, address);
  }
  bool overlaps(Range range) const { return first_from(range.start) < range.end; }
  bool contains(u64 address) const { return overlaps({address, address + 1}); }
  bool is_empty() const { return ranges_.empty(); }

  RangeSet operator|(const RangeSet& other) const {
    std::vector<Range> both = ranges_;
    both.insert(both.end(), other.ranges_.begin(), other.ranges_.end());
    return RangeSet(std::move(both));
  }
  bool operator==(const RangeSet&) const = default;

 private:
  std::vector<Range> ranges_;  // Sorted, with gaps between them.
};

}  // namespace rex64::emu
