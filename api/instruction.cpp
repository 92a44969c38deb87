// The public view of a decoded instruction.
#include "rex64/instruction.hpp"

#include <Zydis/Zydis.h>

#include <bit>

#include "emu/decode/disassemble.hpp"
#include "emu/decode/facts.hpp"
#include "emu/decode/whole_instruction.hpp"

namespace rex64 {
namespace {

u32 bit_of(ZydisRegister which) {
  const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, which);
  if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15) return 1U << (whole - ZYDIS_REGISTER_RAX);
  return whole >= ZYDIS_REGISTER_ZMM0 && whole <= ZYDIS_REGISTER_ZMM15 ? 1U << (16 + whole - ZYDIS_REGISTER_ZMM0) : 0;
}

bool ignores_its_sources(const emu::WholeInstruction& whole, std::string_view mnemonic) {
  if (mnemonic == "nop") return true;
  const auto operands = whole.shown_operands();
  const bool cancels = mnemonic.find("xor") != std::string_view::npos || mnemonic == "sub" || mnemonic == "sbb";
  if (!cancels || operands.size() < 2) return false;
  const ZydisDecodedOperand& left = operands[operands.size() - 2];
  const ZydisDecodedOperand& right = operands.back();
  return left.type == ZYDIS_OPERAND_TYPE_REGISTER && right.type == left.type && left.reg.value == right.reg.value;
}

Instruction::Address address_of(const ZydisDecodedOperand& operand, u64 next_address) {
  const auto general = [](ZydisRegister which) -> std::optional<gpr::Number> {
    const auto bit = static_cast<u16>(bit_of(which));
    return bit != 0 ? std::optional(static_cast<gpr::Number>(std::countr_zero(bit))) : std::nullopt;
  };
  const ZydisDecodedOperandMem& memory = operand.mem;
  return {.base = general(memory.base),
          .index = general(memory.index),
          .scale = memory.scale,
          .displacement = (memory.base == ZYDIS_REGISTER_RIP ? next_address : 0) + memory.disp.value,
          .size = operand.size / 8U,
          .is_thread_local = memory.segment == ZYDIS_REGISTER_FS};
}

void add_operand(Instruction& instruction, const ZydisDecodedOperand& operand, u64 next_address) {
  if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER) {
    if (operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) instruction.values_read |= bit_of(operand.reg.value);
    if (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) instruction.registers_written |= bit_of(operand.reg.value);
  } else if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY) {
    const ZydisDecodedOperandMem& memory = operand.mem;
    instruction.registers_read |= bit_of(memory.base) | bit_of(memory.index);
    instruction.addresses.push_back(address_of(operand, next_address));
    const bool is_based =
        ZydisRegisterGetClass(memory.base) == ZYDIS_REGCLASS_GPR64 && memory.index == ZYDIS_REGISTER_NONE;
    if (is_based && operand.visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT) {
      instruction.based = {static_cast<gpr::Number>(memory.base - ZYDIS_REGISTER_RAX), memory.disp.value};
    }
  } else if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand.imm.is_relative) {
    instruction.target = next_address + operand.imm.value.u;
  } else if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
    instruction.immediate = operand.imm.value.s;
  }
}

}  // namespace

std::optional<Instruction> disassemble(std::span<const std::uint8_t> bytes, std::uint64_t address, Syntax syntax,
                                       const std::function<std::string(std::uint64_t)>& namer) {
  const auto whole = emu::WholeInstruction::decode(bytes);
  if (!whole) return std::nullopt;
  Instruction instruction{.text = emu::disassemble(bytes, address, static_cast<emu::Syntax>(syntax), namer)->text,
                          .mnemonic = ZydisMnemonicGetString(whole->mnemonic),
                          .length = whole->length,
                          .kind = static_cast<InstructionKind>(emu::facts_of(bytes).kind),
                          .is_locked = (whole->attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0};
  for (const ZydisDecodedOperand& operand : whole->all_operands())
    add_operand(instruction, operand, address + whole->length);
  instruction.registers_read |= instruction.values_read;
  if (ignores_its_sources(*whole, instruction.mnemonic)) instruction.registers_read = instruction.values_read = 0;
  return instruction;
}

}  // namespace rex64
