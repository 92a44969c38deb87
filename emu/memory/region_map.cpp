#include "emu/memory/region_map.hpp"

#include <algorithm>

namespace rex64::emu {
namespace {

bool continues(const Region& low, const Region& high) {
  return low.range.end == high.range.start && low.protection == high.protection && low.object == high.object &&
         (!low.object || low.offset_of(high.range.start) == high.offset) && low.is_shared == high.is_shared &&
         low.grows_down == high.grows_down && low.attributes == high.attributes && low.name == high.name;
}

}  // namespace

const Region* RegionMap::find_from(u64 address) const {
  const auto it = regions_.upper_bound(address);
  return it == regions_.end() ? nullptr : &it->second;
}

const Region* RegionMap::find(u64 address) const {
  const Region* const region = find_from(address);
  return region && region->range.contains(address) ? region : nullptr;
}

bool RegionMap::is_free(Range range) const {
  const Region* const region = find_from(range.start);
  return !region || region->range.start >= range.end;
}

bool RegionMap::is_covered(Range range) const {
  const auto gap = gaps_.upper_bound(range.start);
  return range.size() == 0 || (range.end <= address_space_end && (gap == gaps_.end() || gap->second >= range.end));
}

Range RegionMap::usable_part(Range gap, Range bounds) const {
  const Region* const above = find(gap.end);
  if (above && above->grows_down) gap.end -= std::min(gap.size(), stack_guard_gap);
  const u64 start = std::max(gap.start, bounds.start);
  return {start, std::max(start, std::min(gap.end, bounds.end))};
}

std::optional<u64> RegionMap::highest_gap(u64 size, Range bounds) const {
  auto it = gaps_.lower_bound(bounds.end);
  if (it != gaps_.end()) ++it;
  while (it != gaps_.begin() && std::prev(it)->first > bounds.start) {
    --it;
    if (it->first - it->second < size) continue;
    if (const Range usable = usable_part({it->second, it->first}, bounds); usable.size() >= size) {
      return usable.end - size;
    }
  }
  return std::nullopt;
}

std::optional<u64> RegionMap::lowest_gap(u64 size, Range bounds) const {
  for (auto it = gaps_.upper_bound(bounds.start); it != gaps_.end() && it->second < bounds.end; ++it) {
    if (it->first - it->second < size) continue;
    if (const Range usable = usable_part({it->second, it->first}, bounds); usable.size() >= size) return usable.start;
  }
  return std::nullopt;
}

void RegionMap::insert(Region region) {
  const Range range = region.range;
  if (range.size() == 0) return;
  const auto gap = gaps_.upper_bound(range.start);
  if (gap->second < range.start) gaps_.emplace_hint(gap, range.start, gap->second);
  if (gap->first > range.end) {
    gap->second = range.end;
  } else {
    gaps_.erase(gap);
  }
  mapped_bytes_ += range.size();
  regions_.emplace(range.end, std::move(region));
  merge_around(range);
}

void RegionMap::erase(Range range) {
  if (range.size() == 0 || is_free(range)) return;
  split_at(range.start);
  split_at(range.end);
  auto region = regions_.upper_bound(range.start);
  for (; region != regions_.end() && region->first <= range.end; region = regions_.erase(region)) {
    mapped_bytes_ -= region->second.range.size();
  }

  Range freed = range;
  for (auto gap = gaps_.lower_bound(range.start); gap != gaps_.end() && gap->second <= range.end;
       gap = gaps_.erase(gap)) {
    freed = {std::min(freed.start, gap->second), std::max(freed.end, gap->first)};
  }
  gaps_.emplace(freed.end, freed.start);
}

void RegionMap::split_at(u64 address) {
  const auto it = regions_.upper_bound(address);
  if (it == regions_.end() || it->second.range.start >= address) return;
  Region& high = it->second;
  regions_.emplace_hint(it, address, high)->second.range.end = address;
  if (high.object) high.offset = high.offset_of(address);
  high.range.start = address;
}

void RegionMap::merge_around(Range range) {
  auto low = regions_.lower_bound(range.start);
  while (low != regions_.end() && low->first <= range.end) {
    const auto high = std::next(low);
    if (high != regions_.end() && continues(low->second, high->second)) {
      high->second.range.start = low->second.range.start;
      high->second.offset = low->second.offset;
      regions_.erase(low);
    }
    low = high;
  }
}

}  // namespace rex64::emu
