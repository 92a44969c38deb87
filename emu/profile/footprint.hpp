// What an instruction counts as, which memory it refers to, and what it does to the registers that addresses come from.
#pragma once

#include <array>
#include <span>

#include "host/integers.hpp"

namespace rex64::emu {

struct Footprint {
  // Registers have their usual numbers, and then these.
  static constexpr u8 fs_base = 16;
  static constexpr u8 gs_base = 17;
  static constexpr u8 no_register = 18;

  enum class Kind : u8 {
    other,
    conditional_jump,
    jump,
    indirect_jump,
    call,
    indirect_call,
    ret,
    syscall,
    start_marker,
    stop_marker,
    // Each of the rest needs all the registers to tell its addresses by.
    repeated_string,
    gather,
    odd_address,
  };

  // segment + base + (index << shift) + displacement, from the registers before the instruction.
  struct Reference {
    u64 displacement = 0;
    u16 size = 1;
    u8 segment = no_register;
    u8 base = no_register;
    u8 index = no_register;  // A vector register, for a gather.
    u8 shift = 0;
    bool is_short = false;  // The sum is cut to 32 bits, before the segment is added.
  };

  struct Gather {
    u8 lanes = 0;
    u8 index_size = 0;
    u8 mask = 0;
  };

  std::array<Reference, 2> all_references{};
  u8 reference_count = 0;
  u8 length = 0;  // Zero when the bytes do not start with a whole, valid instruction.
  Kind kind = Kind::other;
  u8 loads = 0;  // For each element or lane, if it has those.
  u8 stores = 0;
  Gather gather{};
  u8 adjusted = no_register;  // It only has `adjustment` added to it, and is not among the overwritten.
  i32 adjustment = 0;
  u32 overwritten = 0;  // A bit for each register.

  std::span<const Reference> references() const { return {all_references.data(), reference_count}; }
  bool is_branch() const { return kind >= Kind::conditional_jump && kind <= Kind::ret; }
  bool is_marker() const { return kind == Kind::start_marker || kind == Kind::stop_marker; }
  bool is_irregular() const { return kind >= Kind::repeated_string; }
};

Footprint footprint_of(std::span<const u8> bytes, u64 address);

}  // namespace rex64::emu
