// The four-level table that says which frame holds each page that has been touched.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>

#include "emu/memory/physical_memory.hpp"

namespace rex64::emu {

// A frame pointer with the permission bits in its low bits. It is present when it has a frame.
class PageEntry {
 public:
  PageEntry() = default;
  PageEntry(Frame* frame, Protection protection, bool copy_on_write)
      : bits_(reinterpret_cast<std::uintptr_t>(frame) | (protection.allows(Access::read) ? bit(Access::read) : 0) |
              (protection.write ? bit(Access::write) : 0) | (protection.execute ? bit(Access::execute) : 0) |
              (copy_on_write ? copy_on_write_bit : 0)) {}

  // NOLINTNEXTLINE(performance-no-int-to-ptr): packing halves the size of the tables.
  Frame* frame() const { return reinterpret_cast<Frame*>(bits_ & ~std::uintptr_t{alignof(Frame) - 1}); }
  bool is_present() const { return bits_ != 0; }
  bool allows(Access access) const { return (bits_ & bit(access)) != 0; }
  bool is_copy_on_write() const { return (bits_ & copy_on_write_bit) != 0; }
  // Whether the access can go straight to the frame.
  bool is_ready_for(Access access) const { return allows(access) && !(access == Access::write && is_copy_on_write()); }

  void make_copy_on_write() { bits_ |= copy_on_write_bit; }

 private:
  static constexpr std::uintptr_t bit(Access access) { return std::uintptr_t{1} << static_cast<int>(access); }
  static constexpr std::uintptr_t copy_on_write_bit = 8;

  std::uintptr_t bits_ = 0;
};

// It holds one reference to the frame of each present entry.
class PageTable {
 public:
  explicit PageTable(PhysicalMemory& memory) : memory_(memory) {}
  PageTable(const PageTable&) = delete;
  PageTable& operator=(const PageTable&) = delete;
  ~PageTable() { clear({0, address_space_end}); }

  PageEntry find(u64 address) const {
    const Table<3>* const top = address < address_space_end ? root_.get() : nullptr;
    const Table<2>* const upper = top ? top->slots[index(address, 3)].get() : nullptr;
    const Table<1>* const middle = upper ? upper->slots[index(address, 2)].get() : nullptr;
    const Table<0>* const leaf = middle ? middle->slots[index(address, 1)].get() : nullptr;
    return leaf ? leaf->slots[index(address, 0)] : PageEntry{};
  }

  // Maps the page, with a reference of the table's own, and releases the frame that was there.
  void set(u64 address, PageEntry entry);
  void clear(Range range);
  // Visits the present entries in `range`, in time that does not depend on the untouched parts of it.
  // `visit` may change an entry's bits but not its frame.
  void for_each(Range range, const std::function<void(u64 address, PageEntry& entry)>& visit) const;

  u64 present_pages() const { return present_pages_; }

 private:
  static constexpr u32 index_bits = 9;
  static constexpr u32 shift(int level) { return page_bits + index_bits * level; }
  static constexpr std::size_t index(u64 address, int level) { return (address >> shift(level)) % (1 << index_bits); }

  template <int level>
  struct Table {
    using Slot = std::conditional_t<level == 0, PageEntry, std::unique_ptr<Table<level - 1>>>;
    std::array<Slot, 1 << index_bits> slots{};
    u32 used = 0;
  };

  template <int level>
  void insert(std::unique_ptr<Table<level>>& table, u32& siblings, u64 address, PageEntry entry);
  template <int level>
  bool clear(std::unique_ptr<Table<level>>& table, Range range);
  template <int level, class Visit>
  static void for_each_slot(Table<level>& table, Range range, const Visit& visit);
  template <int level>
  static void for_each(Table<level>* table, Range range, const std::function<void(u64, PageEntry&)>& visit);

  PhysicalMemory& memory_;
  std::unique_ptr<Table<3>> root_;
  u64 present_pages_ = 0;
};

}  // namespace rex64::emu
