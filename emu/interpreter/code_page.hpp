// The code of one page, or of the *seam*: instructions that start in one page and end in the next.
#pragma once

#include <algorithm>
#include <bitset>
#include <vector>

#include "emu/decode/disassemble.hpp"
#include "emu/interpreter/jump_table.hpp"
#include "emu/memory/physical_memory.hpp"

namespace rex64::emu {

struct CodePage {
  struct Block {
    u16 start;  // Offsets in the page.
    u16 end;
    u32 first_record;
  };
  struct Entry {
    u16 key;  // The offset in the page; a single step's has page_size added.
    bool is_jump_target;
    EntryPoint point;
  };

  u64 address = 0;
  std::array<Frame*, 2> frames{};  // The second is a seam's.
  std::bitset<page_size> decoded;  // For a seam, bytes of both pages: they cannot have the same offsets.
  std::vector<Block> blocks;
  std::vector<Entry> entries;  // Sorted.
  std::vector<u32> linked_from;
  u32 accelerator_index = 0;  // Zero until it has native code.

  bool is_seam() const { return frames[1] != nullptr; }
  u64 key() const { return address + is_seam(); }
  auto place_for(u16 entry_key) { return std::ranges::lower_bound(entries, entry_key, {}, &Entry::key); }

  // The bytes from an offset on. Those of a seam are put together in the buffer.
  using Buffer = std::array<u8, max_instruction_length>;
  std::span<const u8> bytes_from(u16 offset, Buffer& buffer) const {
    const std::span<const u8> bytes(frames[0]->bytes + offset, page_size - offset);
    if (!is_seam()) return bytes;
    const auto rest = std::ranges::copy(bytes, buffer.begin()).out;
    std::copy_n(frames[1]->bytes, buffer.end() - rest, rest);
    return buffer;
  }
  void mark_decoded(u16 offset, u32 size) {
    for (u32 i = 0; i < size; ++i) decoded[page_offset(offset + i)] = true;
  }
};

}  // namespace rex64::emu
