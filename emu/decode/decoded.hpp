// One instruction, as the decoder leaves it: plain data with nothing of Zydis but the mnemonic's number.
#pragma once

#include <array>
#include <bit>

#include "emu/cpu_state.hpp"

namespace rex64::emu {

enum class OperandKind : u8 { none, gpr, xmm, ymm, mmx, memory, immediate, target, x87, segment, other };

struct Operand {
  OperandKind kind = OperandKind::none;
  u8 number = 0;              // Of a register. AH, CH, DH and BH have the number of the register that holds them.
  bool is_high_byte = false;  // AH, CH, DH or BH.
  bool is_written = false;
  u16 size = 0;  // In bytes.
  bool operator==(const Operand&) const = default;
};

// base + (index << shift) + displacement. A rip-relative address has become a displacement alone.
struct MemoryAddress {
  static constexpr u8 no_register = 0xff;

  u64 displacement = 0;
  u8 base = no_register;
  u8 index = no_register;  // A vector register, for a gather.
  u8 shift = 0;
  Segment segment = Segment::ds;
  u8 alignment = 1;           // What the instruction demands of a 16 or 32-byte operand.
  bool index_is_ymm = false;  // For a gather.
  bool is_gathered = false;
  bool operator==(const MemoryAddress&) const = default;
};

enum class Repeat : u8 { none, always, while_equal, while_not_equal };

struct Decoded {
  u64 address = 0;
  u64 immediate = 0;  // Sign-extended where the instruction does so; for a relative jump, the target's address.
  MemoryAddress memory{};
  std::array<Operand, 4> operands{};  // Those that assembly shows, in Intel's order.
  u16 mnemonic = 0;                   // A ZydisMnemonic.
  u8 length = 0;
  u8 operand_size = 0;  // In bytes.
  u8 address_size = 0;
  u8 second_immediate = 0;  // ENTER's nesting level.
  u8 opcode = 0;            // The last opcode byte.
  u8 modrm = 0;
  Repeat repeat = Repeat::none;
  bool is_vex = false;
  bool is_far = false;
  bool is_x87 = false;  // One of the escape opcodes, D8 to DF.

  u64 next_address() const { return address + length; }
  bool operator==(const Decoded&) const = default;
};

}  // namespace rex64::emu
