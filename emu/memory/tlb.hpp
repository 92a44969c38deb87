// The translation lookaside buffer: from a guest address to a host pointer with one comparison.
#pragma once

#include <array>

#include "emu/memory/paging.hpp"
#include "host/compiler.hpp"

namespace rex64::emu {

// Direct-mapped. It starts as zeroed memory, so the host backs only the parts of it that are used.
class Tlb {
 public:
  // Where addresses are plentiful it reaches 4 GiB, so that a slot is one shift of an address's lower half.
  static constexpr u32 entry_count = sizeof(void*) == 8 ? 1 << 20 : 1 << 16;

  void initialise() { empty(0); }

  REX64_INLINE static u32 slot(u64 address) { return static_cast<u32>(address) / u32{page_size} % entry_count; }

  // The host's pointer, or null. An access that crosses pages never hits.
  REX64_INLINE u8* find(u64 address, u64 size, Access access) const {
    const u64 offset = address - pages(access)[slot(address)];
    if (offset > page_size - size) [[unlikely]]
      return nullptr;
    u8* const place = frames_[slot(address)] + offset;
    if (!place) __builtin_unreachable();  // Spares the caller a second test.
    return place;
  }

  void fill(u64 address, u8* frame_bytes, bool is_writable) {
    const u32 place = slot(address);
    if (!frames_[place]) filled_[filled_count_++] = place;
    empty(place);
    frames_[place] = frame_bytes;
    readable_[place] = page_floor(address);
    if (is_writable) writable_[place] = page_floor(address);
  }

  // Of a page that has just been filled, only the bytes below `end` hit. The entry is that of a page that ends there.
  void cut_at(u64 end) {
    const u32 place = slot(end);
    const u64 page = page_floor(end);
    if (readable_[place] != page) return;
    readable_[place] = end - page_size;
    if (writable_[place] == page) writable_[place] = end - page_size;
    frames_[place] = reinterpret_cast<u8*>(  // NOLINT(performance-no-int-to-ptr): it may point before the frames.
        reinterpret_cast<std::uintptr_t>(frames_[place]) - static_cast<std::uintptr_t>(page + page_size - end));
  }

  void flush() {
    while (filled_count_ > 0) {
      const u32 place = filled_[--filled_count_];
      empty(place);
      frames_[place] = nullptr;
    }
  }

  void flush(Range range) {
    if (range.size() / page_size > filled_count_) return flush();
    for (u64 page = range.start; page < range.end; page += page_size) {
      if (page - readable_[slot(page)] < page_size) empty(slot(page));
    }
  }

  // By slot: the address of the page that may be accessed, and its bytes. Native code reads these itself.
  REX64_INLINE const u64* pages(Access access) const {
    return access == Access::write ? writable_.data() : readable_.data();
  }
  u8* const* frames() const { return frames_.data(); }

 private:
  // Gives the slot a page that cannot be looked up there. Zero does that for every slot but the first.
  void empty(u32 place) { readable_[place] = writable_[place] = place == 0 ? page_size : 0; }

  // Separate arrays let the host scale the index for free. Their odd length puts a slot's words in different cache
  // sets.
  template <class T>
  using BySlot = std::array<T, entry_count + 8>;

  alignas(64) BySlot<u64> readable_;
  BySlot<u64> writable_;
  BySlot<u8*> frames_;
  u32 filled_count_;
  BySlot<u32> filled_;  // So that a flush costs no more than the fills did.
};

}  // namespace rex64::emu
