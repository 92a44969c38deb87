#include "emu/decode/facts.hpp"

#include "emu/decode/whole_instruction.hpp"

namespace rex64::emu {
namespace {

bool is_integer_only(const WholeInstruction& instruction) {
  const ZydisISAExt extension = instruction.meta.isa_ext;
  const bool is_basic = extension == ZYDIS_ISA_EXT_BASE || extension == ZYDIS_ISA_EXT_LONGMODE;
  return is_basic && instruction.meta.category != ZYDIS_CATEGORY_SEGOP;
}

}  // namespace

InstructionKind kind_of(const WholeInstruction& instruction) {
  switch (instruction.meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
    case ZYDIS_CATEGORY_UNCOND_BR:
      return InstructionKind::jump;
    case ZYDIS_CATEGORY_CALL:
      return InstructionKind::call;
    case ZYDIS_CATEGORY_RET:
      return InstructionKind::ret;
    case ZYDIS_CATEGORY_SYSCALL:
      return InstructionKind::syscall;
    case ZYDIS_CATEGORY_INTERRUPT:
      return instruction.raw.imm[0].value.u == 0x80 ? InstructionKind::syscall : InstructionKind::other;
    default:
      return instruction.is_repeated() ? InstructionKind::repeated_string : InstructionKind::other;
  }
}

InstructionFacts facts_of(std::span<const u8> bytes) {
  const auto instruction = WholeInstruction::decode(bytes);
  if (!instruction) return {};
  InstructionFacts facts{.kind = kind_of(*instruction),
                         .length = instruction->length,
                         .uses_other_registers = !is_integer_only(*instruction)};
  for (const ZydisDecodedOperand& operand : instruction->all_operands()) {
    if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY) continue;
    const bool is_read = operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ;
    facts.reads_memory |= is_read;
    facts.modifies_memory |= is_read && (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE);
    facts.string_pointers += instruction->is_repeated();
  }
  facts.reads_memory |= instruction->mnemonic == ZYDIS_MNEMONIC_ENTER;  // It copies frame pointers.
  return facts;
}

}  // namespace rex64::emu
