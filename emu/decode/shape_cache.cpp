#include "emu/decode/shape_cache.hpp"

#include <cstring>

namespace rex64::emu {
namespace {

// The first `size` bytes, from 1 to 8, as a number.
u64 read(const u8* bytes, u32 size, bool is_signed = false) {
  u64 word;
  std::memcpy(&word, bytes, sizeof word);
  const u32 excess = 64 - 8 * size;
  return is_signed ? static_cast<i64>(word << excess) >> excess : word << excess >> excess;
}

void fill(u64& value, ShapeCache::Field field, const u8* bytes, u64 next_address) {
  if (field.size != 0) value = read(bytes, field.size, field.is_signed) + (field.is_relative ? next_address : 0);
}

}  // namespace

// No shape is the start of another, so at most one size can match.
bool ShapeCache::find(std::span<const u8> bytes, u64 address, Decoded& instruction) const {
  if (bytes.size() < bytes_needed) return false;
  for (u32 size = 1; size <= longest_shape; ++size) {
    const u32 start = read(bytes.data(), size);
    const Slot& slot = slots_[slot_of(start)];
    if (slot.bytes != start || slot.size != size) continue;

    const auto& [known, displacement, immediate] = shapes_[slot.index];
    instruction = known;
    instruction.address = address;
    fill(instruction.memory.displacement, displacement, &bytes[size], instruction.next_address());
    fill(instruction.immediate, immediate, &bytes[size + displacement.size], instruction.next_address());
    return true;
  }
  return false;
}

void ShapeCache::add(std::span<const u8> bytes, const Decoded& instruction, Field displacement, Field immediate) {
  const u16 size = instruction.length - displacement.size - immediate.size;
  if (bytes.size() < bytes_needed || size > longest_shape) return;
  const u32 start = read(bytes.data(), size);
  Slot& slot = slots_[slot_of(start)];
  if (slot.size == 0) {
    shapes_.reserve(slots_.size());
    slot.index = shapes_.size();
    shapes_.emplace_back();
  }
  slot = {start, size, slot.index};
  shapes_[slot.index] = {instruction, displacement, immediate};
}

}  // namespace rex64::emu
