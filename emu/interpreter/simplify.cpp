#include "emu/interpreter/simplify.hpp"

#include <Zydis/Mnemonic.h>

namespace rex64::emu {
namespace {

bool is_wide_register(const Operand& operand) { return operand.kind == OperandKind::gpr && operand.size >= 4; }

// MOV of a 64-bit constant.
void make_constant(Decoded& instruction, u64 value) {
  instruction.mnemonic = ZYDIS_MNEMONIC_MOV;
  instruction.immediate = instruction.operands[0].size == 4 ? static_cast<u32>(value) : value;
  instruction.operand_size = instruction.operands[0].size = 8;
  instruction.operands[1] = {.kind = OperandKind::immediate, .size = 8};
}

}  // namespace

bool does_nothing(const Decoded& instruction) {
  switch (instruction.mnemonic) {
    case ZYDIS_MNEMONIC_NOP:
    case ZYDIS_MNEMONIC_PAUSE:
    case ZYDIS_MNEMONIC_LFENCE:
    case ZYDIS_MNEMONIC_SFENCE:
    case ZYDIS_MNEMONIC_MFENCE:
    case ZYDIS_MNEMONIC_PREFETCH:
    case ZYDIS_MNEMONIC_PREFETCHNTA:
    case ZYDIS_MNEMONIC_PREFETCHT0:
    case ZYDIS_MNEMONIC_PREFETCHT1:
    case ZYDIS_MNEMONIC_PREFETCHT2:
    case ZYDIS_MNEMONIC_PREFETCHW:
    case ZYDIS_MNEMONIC_PREFETCHWT1:
      return true;
    default:
      return false;
  }
}

void simplify(Decoded& instruction) {
  const auto& [first, second, third, fourth] = instruction.operands;
  const MemoryAddress& memory = instruction.memory;
  const bool are_one_register = first.kind == OperandKind::gpr && second.kind == OperandKind::gpr &&
                                first.number == second.number && first.is_high_byte == second.is_high_byte;
  if (instruction.mnemonic == ZYDIS_MNEMONIC_TEST && are_one_register) {
    instruction.mnemonic = ZYDIS_MNEMONIC_CMP;
    instruction.operands[1] = {.kind = OperandKind::immediate};
  }
  if (!is_wide_register(first)) return;
  switch (instruction.mnemonic) {
    case ZYDIS_MNEMONIC_MOVZX:
      instruction.operands[0].size = 4;
      break;
    case ZYDIS_MNEMONIC_MOV:
      if (second.kind == OperandKind::immediate) make_constant(instruction, instruction.immediate);
      break;
    case ZYDIS_MNEMONIC_LEA:
      if (memory.base == memory.no_register && memory.index == memory.no_register && instruction.address_size == 8) {
        make_constant(instruction, memory.displacement);
      }
      break;
    case ZYDIS_MNEMONIC_XOR:
      // With one operand, this is the form that clears a register without waiting for its old value.
      if (are_one_register) {
        instruction.operands[0].size = 8;
        instruction.operands[1] = {};
      }
      break;
    default:
      break;
  }
}

}  // namespace rex64::emu
