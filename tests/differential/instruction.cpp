// Decoding, and the arithmetic of addresses.
#include "tests/differential/instruction.hpp"

#include <algorithm>

namespace rex64::differential {
namespace {

ZydisDecoder make_decoder() {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  // Without these extensions their encodings are hints that do nothing.
  for (const auto mode : {ZYDIS_DECODER_MODE_MPX, ZYDIS_DECODER_MODE_CET, ZYDIS_DECODER_MODE_CLDEMOTE}) {
    ZydisDecoderEnableMode(&decoder, mode, ZYAN_FALSE);
  }
  return decoder;
}

u32 shift_of(ZydisRegister reg) { return reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_BH ? 8 : 0; }
u64 mask_of(ZydisRegister reg) { return low_bits(ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, reg)); }

// How far the instruction reaches beyond what its operand's encoding says.
u64 implied_offset(const Instruction& instruction, const emu::CpuState& cpu) {
  if (instruction.mnemonic == ZYDIS_MNEMONIC_XLAT) return u8(cpu.gpr[emu::rax]);
  const Operand& bit = instruction.operands[1];
  if (instruction.is_any_of({ZYDIS_MNEMONIC_BT, ZYDIS_MNEMONIC_BTC, ZYDIS_MNEMONIC_BTR, ZYDIS_MNEMONIC_BTS}) &&
      is_gpr(bit)) {
    return (sign_extend(read_gpr(cpu, bit.reg.value), bit.size) >> 3) & -i64{bit.size / 8};
  }
  return 0;
}

}  // namespace

std::optional<Instruction> Instruction::decode(std::span<const u8> bytes) {
  static const ZydisDecoder decoder = make_decoder();
  Instruction result;
  if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes.data(), bytes.size(), &result, result.operands.data()))) {
    return std::nullopt;
  }
  return result;
}

std::string Instruction::text(u64 address) const {
  ZydisFormatter formatter;
  ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
  ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_FORCE_SIZE, ZYAN_TRUE);
  ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
  std::array<char, 256> buffer{};
  ZydisFormatterFormatInstruction(&formatter, this, operands.data(), operand_count_visible, buffer.data(),
                                  buffer.size(), address, nullptr);
  return buffer.data();
}

bool Instruction::is_any_of(std::initializer_list<ZydisMnemonic> mnemonics) const {
  return std::ranges::find(mnemonics, mnemonic) != mnemonics.end();
}

bool Instruction::uses(ZydisRegisterClass registers) const {
  return std::ranges::any_of(all_operands(), [&](const Operand& op) { return register_class(op) == registers; });
}

bool Instruction::is_repeated() const {
  return attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
}

bool Instruction::is_branch() const {
  return meta.category == ZYDIS_CATEGORY_COND_BR || meta.category == ZYDIS_CATEGORY_UNCOND_BR ||
         meta.category == ZYDIS_CATEGORY_CALL || meta.category == ZYDIS_CATEGORY_RET;
}

bool Instruction::is_far_branch() const {
  return meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
         is_any_of({ZYDIS_MNEMONIC_IRET, ZYDIS_MNEMONIC_IRETD, ZYDIS_MNEMONIC_IRETQ});
}

bool Instruction::is_x87() const {
  return opcode_map == ZYDIS_OPCODE_MAP_DEFAULT && ((opcode & 0xf8) == 0xd8 || mnemonic == ZYDIS_MNEMONIC_FWAIT);
}

bool is_gpr(ZydisRegister reg) { return reg >= ZYDIS_REGISTER_AL && reg <= ZYDIS_REGISTER_R15; }

ZydisRegisterClass register_class(const Operand& operand) {
  return operand.type == ZYDIS_OPERAND_TYPE_REGISTER ? ZydisRegisterGetClass(operand.reg.value)
                                                     : ZYDIS_REGCLASS_INVALID;
}

u32 index_of(ZydisRegister reg) {
  return u8(ZydisRegisterGetId(is_gpr(reg) ? ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg) : reg));
}

u64 read_gpr(const emu::CpuState& cpu, ZydisRegister reg) {
  return cpu.gpr[index_of(reg)] >> shift_of(reg) & mask_of(reg);
}

void write_gpr(emu::CpuState& cpu, ZydisRegister reg, u64 value) {
  u64& whole = cpu.gpr[index_of(reg)];
  whole ^= (whole ^ value << shift_of(reg)) & mask_of(reg) << shift_of(reg);
}

u64 linear_address(const Instruction& instruction, const Operand& operand, const emu::CpuState& cpu) {
  const auto& memory = operand.mem;
  const bool is_stack = operand.visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN && memory.segment == ZYDIS_REGISTER_SS &&
                        (index_of(memory.base) == emu::rsp || index_of(memory.base) == emu::rbp);
  if (is_stack) return cpu.gpr[index_of(memory.base)];

  u64 address = memory.disp.value + implied_offset(instruction, cpu);
  if (is_gpr(memory.base)) {
    address += read_gpr(cpu, memory.base);
  } else if (memory.base != ZYDIS_REGISTER_NONE) {
    address += cpu.rip + instruction.length;
  }
  if (is_gpr(memory.index) && instruction.mnemonic != ZYDIS_MNEMONIC_XLAT) {
    address += read_gpr(cpu, memory.index) * memory.scale;
  }
  address &= low_bits(instruction.address_width);
  if (memory.segment == ZYDIS_REGISTER_FS) address += cpu.fs_base;
  if (memory.segment == ZYDIS_REGISTER_GS) address += cpu.gs_base;
  return address;
}

}  // namespace rex64::differential
