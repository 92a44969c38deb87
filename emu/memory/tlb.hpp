// The translation lookaside buffer: from a guest address to a host pointer with one comparison.
#pragma once

#include <array>
#include <cstdint>

#include "emu/memory/paging.hpp"
#include "host/compiler.hpp"

namespace rex64::emu {

// Direct-mapped. All-zero bytes are an empty TLB, so the host backs only the parts of it that are used.
class Tlb {
 public:
  // The index of the first word of the address's entry.
  REX64_INLINE static u32 slot(u64 address) {
    return static_cast<u32>(address) / (page_size / words_per_entry) & (entry_count - 1) * words_per_entry;
  }

  // The tag comes from the last byte and the slot from the first, so an access that crosses pages never hits.
  REX64_INLINE bool hits(u32 slot, u64 address, u64 size, Access access) const {
    return tag(address + size - 1) == words_[std::size_t{slot} + (access == Access::write ? write_tag : read_tag)];
  }

  REX64_INLINE u8* host_pointer(u32 slot, u64 address) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the distance between the two addresses is no pointer.
    return reinterpret_cast<u8*>(static_cast<std::uintptr_t>(address + words_[opaque(std::size_t{slot}) + to_host]));
  }

  void fill(u64 address, u8* frame_bytes, bool is_writable) {
    u64* const entry = &words_[slot(address)];
    entry[read_tag] = tag(address);
    entry[write_tag] = is_writable ? tag(address) : 0;
    entry[to_host] = reinterpret_cast<std::uintptr_t>(frame_bytes) - page_floor(address);
    if (entry[next_filled] == 0) {
      entry[next_filled] = first_filled_ + 1;
      first_filled_ = slot(address);
      ++filled_count_;
    }
  }

  void flush() {
    for (; filled_count_ > 0; --filled_count_) {
      u64* const entry = &words_[first_filled_];
      first_filled_ = entry[next_filled] - 1;
      entry[read_tag] = entry[write_tag] = entry[next_filled] = 0;
    }
  }

  void flush(Range range) {
    if (range.size() / page_size > filled_count_) return flush();
    for (u64 page = range.start; page < range.end; page += page_size) {
      u64* const entry = &words_[slot(page)];
      if (entry[read_tag] == tag(page)) entry[read_tag] = entry[write_tag] = 0;
    }
  }

 private:
  // The words of an entry. They are a flat array because that lets the host scale the index for free.
  // Filled entries form a list (of slots plus one), so that a flush costs no more than the fills did.
  enum Word : u8 { read_tag, write_tag, to_host, next_filled, words_per_entry };

  static constexpr u32 entry_count = 1 << 16;  // Reaches 256 MiB.

  // A page's last address, which is never zero.
  static constexpr u64 tag(u64 address) { return address | (page_size - 1); }

  u32 first_filled_;
  u32 filled_count_;
  alignas(64) std::array<u64, entry_count * words_per_entry> words_;
};

}  // namespace rex64::emu
