// A decoded instruction, and where its operands are in a case.
#pragma once

#include <Zydis/Zydis.h>

#include <string>
#include <string_view>
#include <vector>

#include "tests/differential/case.hpp"

namespace rex64::differential {

using Bytes = std::vector<u8>;
using Operand = ZydisDecodedOperand;

struct Instruction : ZydisDecodedInstruction {
  static std::optional<Instruction> decode(std::span<const u8> bytes);

  std::span<const Operand> all_operands() const { return {operands.data(), operand_count}; }
  std::span<const Operand> visible_operands() const { return {operands.data(), operand_count_visible}; }
  std::string_view name() const { return ZydisMnemonicGetString(mnemonic); }
  std::string text(u64 address) const;

  bool is_any_of(std::initializer_list<ZydisMnemonic> mnemonics) const;
  bool uses(ZydisRegisterClass registers) const;
  bool is_repeated() const;
  bool is_branch() const;
  bool is_far_branch() const;
  bool is_gather() const { return meta.category == ZYDIS_CATEGORY_AVX2GATHER; }
  bool is_xsave_family() const {
    return meta.category == ZYDIS_CATEGORY_XSAVE || meta.category == ZYDIS_CATEGORY_XSAVEOPT;
  }
  bool is_x87() const;

  std::array<Operand, ZYDIS_MAX_OPERAND_COUNT> operands;
};

constexpr u64 low_bits(u32 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }
constexpr i64 sign_extend(u64 value, u32 bits) { return i64(value << (64 - bits)) >> (64 - bits); }

bool is_gpr(ZydisRegister reg);
inline bool is_gpr(const Operand& op) { return op.type == ZYDIS_OPERAND_TYPE_REGISTER && is_gpr(op.reg.value); }
// False for the operand of LEA.
inline bool is_memory(const Operand& op) {
  return op.type == ZYDIS_OPERAND_TYPE_MEMORY && op.mem.type != ZYDIS_MEMOP_TYPE_AGEN;
}
ZydisRegisterClass register_class(const Operand& operand);

// The index in CpuState of the whole register that `reg` is a part of.
u32 index_of(ZydisRegister reg);
u64 read_gpr(const emu::CpuState& cpu, ZydisRegister reg);
// Keeps the rest of the whole register.
void write_gpr(emu::CpuState& cpu, ZydisRegister reg, u64 value);

// The address that a memory operand touches. For a gather it leaves out the index.
u64 linear_address(const Instruction& instruction, const Operand& operand, const emu::CpuState& cpu);

}  // namespace rex64::differential
