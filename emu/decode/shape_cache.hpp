// Remembers decoded instructions by their shape: the bytes before the displacement and the immediate.
// Most instructions of a program have the shape of an earlier one, and decoding is most of a short run's time.
#pragma once

#include <span>
#include <vector>

#include "emu/decode/decoded.hpp"

namespace rex64::emu {

class ShapeCache {
 public:
  // A number within an instruction's bytes.
  struct Field {
    u8 size = 0;  // In bytes. Zero when the instruction has none.
    bool is_signed = false;
    bool is_relative = false;  // To the next instruction.
  };

  // Fills `instruction` and returns true, if the bytes start with a known shape.
  bool find(std::span<const u8> bytes, u64 address, Decoded& instruction) const;
  // The instruction must end with the displacement and then the immediate, and they must decide nothing else about it.
  void add(std::span<const u8> bytes, const Decoded& instruction, Field displacement, Field immediate);

 private:
  static constexpr u32 slot_bits = 12;
  static constexpr u32 longest_shape = 4;
  static constexpr std::size_t bytes_needed = 24;  // So that each field can be read as a whole word.

  struct Slot {
    u32 bytes;
    u16 size;   // Of the shape. Zero in an empty slot.
    u16 index;  // Into shapes_.
  };
  struct Shape {
    Decoded instruction;
    Field displacement;
    Field immediate;
  };

  static u32 slot_of(u32 bytes) { return bytes * 0x9e37'79b1 >> (32 - slot_bits); }

  std::array<Slot, 1 << slot_bits> slots_{};
  std::vector<Shape> shapes_;
};

}  // namespace rex64::emu
