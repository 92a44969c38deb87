// Every form of every instruction, found by sweeping opcodes through the decoder, and how to encode each.
#pragma once

#include "tests/differential/extensions.hpp"
#include "tests/differential/random.hpp"

namespace rex64::differential {

// The bytes and bits that select an instruction, without those that select its operands.
struct Opcode {
  bool is_vex = false;
  bool has_size_prefix = false;  // 66
  u8 repeat_prefix = 0;          // F2, F3 or none
  bool w = false;
  bool l = false;
  u8 map = 0;  // None, 0F, 0F 38, 0F 3A.
  u8 byte = 0;
  std::optional<u8> modrm;  // With a memory operand, only its reg field counts.
};

struct Address {
  static constexpr u8 none = 16;
  static constexpr u8 rip = 17;

  u8 base = 0;
  u8 index = none;
  u8 scale_bits = 0;
  i32 displacement = 0;
};

// The rest of an encoding. The decoder decides how much of the immediate belongs to the instruction.
struct Fields {
  Bytes prefixes;
  bool has_rex = false;  // Even when none of its bits is set; or, for VEX, the long form where the short would do.
  bool extends_reg = false;
  bool extends_rm = false;
  u8 vvvv = 0;
  Address address;
  u64 immediate = 0;
};

struct Encoded {
  Bytes bytes;
  Instruction instruction;
};

std::optional<Encoded> encode(const Opcode& opcode, const Fields& fields);
std::optional<Encoded> encode_sample(const Opcode& opcode);

// One mnemonic with one opcode and one list of operand kinds, such as "add m32, r32 (01, 32-bit)".
struct Form {
  std::string name;
  Instruction sample;
  const Extension* extension = nullptr;
  bool has_memory_operand = false;  // In its ModRM byte.
  bool uses_vvvv = false;
  std::vector<Opcode> opcodes;         // They differ in registers, and in prefixes and bits that mean nothing here.
  std::size_t plain_opcode_count = 0;  // The first ones have no needless prefix.

  bool is_in(emu::CpuModel model) const { return extension != nullptr && extension->is_in(model); }
};

// All of the legacy and VEX opcode maps, in the order of their names.
std::vector<Form> all_forms();

// The form with random registers and immediates, and the given address and prefixes. A try can fail.
std::optional<Encoded> try_encode(const Form& form, Random& random, const Address& address, Bytes prefixes = {});

}  // namespace rex64::differential
