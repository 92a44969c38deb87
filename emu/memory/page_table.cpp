#include "emu/memory/page_table.hpp"

#include <algorithm>

namespace rex64::emu {

void PageTable::set(u64 address, PageEntry entry) {
  u32 roots = 0;
  insert(root_, roots, address, entry);
}

void PageTable::clear(Range range) { clear(root_, range); }

void PageTable::for_each(Range range, const std::function<void(u64, PageEntry&)>& visit) const {
  for_each(root_.get(), range, visit);
}

// Calls `visit(slot, the part of the range that it covers)`.
template <int level, class Visit>
void PageTable::for_each_slot(Table<level>& table, Range range, const Visit& visit) {
  constexpr u64 slot_size = u64{1} << shift(level);
  for (u64 start = range.start; start < range.end;) {
    const u64 end = std::min((start | (slot_size - 1)) + 1, range.end);
    visit(table.slots[index(start, level)], Range{start, end});
    start = end;
  }
}

// Makes a missing table and counts it in its parent's `used`, so that running out of memory half-way loses nothing.
template <int level>
void PageTable::insert(std::unique_ptr<Table<level>>& table, u32& siblings, u64 address, PageEntry entry) {
  if (!table) {
    memory_.charge(sizeof *table);
    table = std::make_unique<Table<level>>();
    ++siblings;
  }
  auto& slot = table->slots[index(address, level)];
  if constexpr (level > 0) {
    insert(slot, table->used, address, entry);
  } else {
    PhysicalMemory::retain(entry.frame());
    if (const PageEntry old = std::exchange(slot, entry); old.is_present()) {
      memory_.release(old.frame());
    } else {
      ++table->used;
      ++present_pages_;
    }
  }
}

// Returns whether it freed the table.
template <int level>
bool PageTable::clear(std::unique_ptr<Table<level>>& table, Range range) {
  if (!table) return false;
  for_each_slot(*table, range, [&](auto& slot, [[maybe_unused]] Range part) {
    if constexpr (level > 0) {
      if (slot) table->used -= clear(slot, part);
    } else if (slot.is_present()) {
      memory_.release(std::exchange(slot, {}).frame());
      --table->used;
      --present_pages_;
    }
  });
  if (table->used > 0) return false;
  memory_.refund(sizeof *table);
  table.reset();
  return true;
}

template <int level>
void PageTable::for_each(Table<level>* table, Range range, const std::function<void(u64, PageEntry&)>& visit) {
  if (!table) return;
  for_each_slot(*table, range, [&](auto& slot, Range part) {
    if constexpr (level > 0) {
      if (slot) for_each(slot.get(), part, visit);
    } else if (slot.is_present()) {
      visit(part.start, slot);
    }
  });
}

}  // namespace rex64::emu
