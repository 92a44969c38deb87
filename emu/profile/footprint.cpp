#include "emu/profile/footprint.hpp"

#include <Zydis/Register.h>

#include <algorithm>

#include "emu/decode/facts.hpp"
#include "emu/decode/whole_instruction.hpp"
#include "emu/interpreter/simplify.hpp"

namespace rex64::emu {
namespace {

using Kind = Footprint::Kind;

// The NOPs of include/rex64/markers.h.
constexpr std::array<u8, 7> start_marker{0x0f, 0x1f, 0x80, 'r', '6', '4', '['};
constexpr std::array<u8, 7> stop_marker{0x0f, 0x1f, 0x80, 'r', '6', '4', ']'};

u8 general_number(ZydisRegister name) {
  const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
  return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15 ? whole - ZYDIS_REGISTER_RAX
                                                                    : Footprint::no_register;
}

Kind footprint_kind(const WholeInstruction& instruction, std::span<const u8> bytes) {
  const bool is_direct = instruction.raw.imm[0].is_relative;
  switch (kind_of(instruction)) {
    case InstructionKind::jump:
      if (instruction.meta.category == ZYDIS_CATEGORY_COND_BR) return Kind::conditional_jump;
      return is_direct ? Kind::jump : Kind::indirect_jump;
    case InstructionKind::call:
      return is_direct ? Kind::call : Kind::indirect_call;
    case InstructionKind::ret:
      return Kind::ret;
    case InstructionKind::syscall:
      return Kind::syscall;
    case InstructionKind::repeated_string:
      return Kind::repeated_string;
    default:
      if (std::ranges::equal(bytes, start_marker)) return Kind::start_marker;
      return std::ranges::equal(bytes, stop_marker) ? Kind::stop_marker : Kind::other;
  }
}

Footprint::Gather gather_of(const WholeInstruction& instruction, const ZydisDecodedOperand& operand) {
  const auto width = [](ZydisRegister name) { return ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, name); };
  const int index_bits = instruction.opcode & 1 ? 64 : 32;
  const ZydisRegister mask = instruction.operands[2].reg.value;
  return {static_cast<u8>(std::min(width(operand.mem.index) / index_bits, width(mask) / operand.size)),
          static_cast<u8>(index_bits / 8), static_cast<u8>(ZydisRegisterGetId(mask))};
}

void add_reference(Footprint& footprint, const WholeInstruction& instruction, const ZydisDecodedOperand& operand,
                   u64 address) {
  const ZydisDecodedOperandMem& memory = operand.mem;
  const bool is_written = operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
  footprint.loads += (operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0;
  footprint.stores += is_written;

  Footprint::Reference& reference = footprint.all_references[footprint.reference_count++];
  reference = {.displacement = static_cast<u64>(memory.disp.value),
               .size = std::max<u16>(operand.size / 8, 1),
               .base = general_number(memory.base)};
  const bool is_on_stack = operand.visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN && memory.segment == ZYDIS_REGISTER_SS;
  if (is_on_stack && is_written) reference.displacement = -u64{reference.size};
  if (memory.base == ZYDIS_REGISTER_RIP || memory.base == ZYDIS_REGISTER_EIP)
    reference.displacement += address + instruction.length;
  if (memory.segment == ZYDIS_REGISTER_FS) reference.segment = Footprint::fs_base;
  if (memory.segment == ZYDIS_REGISTER_GS) reference.segment = Footprint::gs_base;
  if (memory.index != ZYDIS_REGISTER_NONE && instruction.mnemonic != ZYDIS_MNEMONIC_XLAT) {
    reference.index = ZydisRegisterGetId(memory.index);
    reference.shift = std::countr_zero(memory.scale);
  }
  reference.is_short = instruction.address_width == 32 && !is_on_stack;

  const bool has_three_terms = std::max({reference.segment, reference.base, reference.index}) != Footprint::no_register;
  if ((reference.is_short || has_three_terms) && footprint.kind == Kind::other) footprint.kind = Kind::odd_address;
  if (instruction.meta.isa_set == ZYDIS_ISA_SET_AVX2GATHER) {
    footprint.kind = Kind::gather;
    footprint.gather = gather_of(instruction, operand);
  }
}

// The operand that only has a constant added to it, if any.
const ZydisDecodedOperand* find_adjustment(const WholeInstruction& instruction, i32& amount) {
  const auto& first = instruction.operands[0];
  const auto& second = instruction.operands[1];
  const auto adjust = [&amount](const ZydisDecodedOperand& operand, i64 value) {
    amount = static_cast<i32>(value);
    return operand.type == ZYDIS_OPERAND_TYPE_REGISTER && amount == value ? &operand : nullptr;
  };
  const auto adjust_stack = [&](i64 value) -> const ZydisDecodedOperand* {
    for (const ZydisDecodedOperand& operand : instruction.all_operands().subspan(instruction.operand_count_visible)) {
      if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER && operand.reg.value == ZYDIS_REGISTER_RSP)
        return adjust(operand, value);
    }
    return nullptr;
  };
  if (instruction.operand_width != 64 || instruction.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR) return nullptr;
  const bool has_constant = instruction.raw.imm[0].size != 0;
  switch (instruction.mnemonic) {
    case ZYDIS_MNEMONIC_PUSH:
    case ZYDIS_MNEMONIC_CALL:
      return adjust_stack(-8);
    case ZYDIS_MNEMONIC_POP:
    case ZYDIS_MNEMONIC_RET:
      return has_constant ? nullptr : adjust_stack(8);
    case ZYDIS_MNEMONIC_INC:
      return adjust(first, 1);
    case ZYDIS_MNEMONIC_DEC:
      return adjust(first, -1);
    case ZYDIS_MNEMONIC_ADD:
      return has_constant ? adjust(first, second.imm.value.s) : nullptr;
    case ZYDIS_MNEMONIC_SUB:
      return has_constant ? adjust(first, -second.imm.value.s) : nullptr;
    case ZYDIS_MNEMONIC_LEA:
      return second.mem.base == first.reg.value && second.mem.index == ZYDIS_REGISTER_NONE
                 ? adjust(first, second.mem.disp.value)
                 : nullptr;
    default:
      return nullptr;
  }
}

}  // namespace

Footprint footprint_of(std::span<const u8> bytes, u64 address) {
  const auto instruction = WholeInstruction::decode(bytes);
  if (!instruction) return {};
  Footprint footprint{.length = instruction->length,
                      .kind = footprint_kind(*instruction, bytes.first(instruction->length))};
  if (does_nothing({.mnemonic = static_cast<u16>(instruction->mnemonic)})) return footprint;

  const ZydisDecodedOperand* const adjusted = find_adjustment(*instruction, footprint.adjustment);
  for (const ZydisDecodedOperand& operand : instruction->all_operands()) {
    if (&operand == adjusted) {
      footprint.adjusted = general_number(operand.reg.value);
    } else if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER && (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)) {
      footprint.overwritten |= 1 << general_number(operand.reg.value);
      if (ZydisRegisterGetClass(operand.reg.value) == ZYDIS_REGCLASS_SEGMENT)
        footprint.overwritten |= 3 << Footprint::fs_base;
    } else if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY && operand.mem.type != ZYDIS_MEMOP_TYPE_AGEN &&
               footprint.reference_count < footprint.all_references.size()) {
      add_reference(footprint, *instruction, operand, address);
    }
  }
  // Zydis lists a destination first, but the load comes before the store.
  if (footprint.reference_count == 2 && (instruction->operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
    std::swap(footprint.all_references[0], footprint.all_references[1]);
  if (instruction->meta.isa_set == ZYDIS_ISA_SET_RDWRFSGS) footprint.overwritten |= 3 << Footprint::fs_base;
  if (instruction->is_string()) footprint.overwritten |= 1 << rsi | 1 << rdi;
  footprint.overwritten &= ~(1 << Footprint::no_register);
  return footprint;
}

}  // namespace rex64::emu
