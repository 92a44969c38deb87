// Zydis has a formatter, but its AT&T syntax is not the one that students see in their compiler's output.
#include "emu/decode/disassemble.hpp"

#include <Zydis/Zydis.h>

#include <algorithm>
#include <charconv>
#include <vector>

#include "emu/decode/whole_instruction.hpp"

namespace rex64::emu {
namespace {

using Renaming = std::pair<std::string_view, std::string_view>;

constexpr Renaming conditions[] = {{"z", "e"}, {"nz", "ne"}, {"nb", "ae"}, {"nbe", "a"}, {"nl", "ge"}, {"nle", "g"}};
constexpr Renaming common_names[] = {{"pushfq", "pushf"}, {"popfq", "popf"}, {"xlatb", "xlat"}};
constexpr Renaming att_names[] = {{"cbw", "cbtw"}, {"cwde", "cwtl"}, {"cdqe", "cltq"},
                                  {"cwd", "cwtd"}, {"cdq", "cltd"},  {"cqo", "cqto"}};
// AT&T's assembler swapped these where the result goes to ST(i), and everybody has kept to that.
constexpr Renaming x87_swaps[] = {{"fsub", "fsubr"}, {"fsubr", "fsub"}, {"fsubp", "fsubrp"}, {"fsubrp", "fsubp"},
                                  {"fdiv", "fdivr"}, {"fdivr", "fdiv"}, {"fdivp", "fdivrp"}, {"fdivrp", "fdivp"}};

std::string renamed(std::string_view name, std::span<const Renaming> renamings) {
  const auto found = std::ranges::find(renamings, name, &Renaming::first);
  return std::string(found == renamings.end() ? name : found->second);
}

std::string hex(u64 value) {
  std::array<char, 16> digits{};
  return "0x" + std::string(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value, 16).ptr);
}

std::string signed_hex(i64 value) { return value < 0 ? "-" + hex(-static_cast<u64>(value)) : hex(value); }

std::string_view width_letter(u32 bits) {
  return bits == 8 ? "b" : bits == 16 ? "w" : bits == 32 ? "l" : bits == 64 ? "q" : "";
}

std::string_view width_word(u32 bits) {
  constexpr std::pair<u32, std::string_view> words[] = {
      {8, "byte ptr "},   {16, "word ptr "},     {32, "dword ptr "},    {64, "qword ptr "},
      {80, "tbyte ptr "}, {128, "xmmword ptr "}, {256, "ymmword ptr "}, {512, "zmmword ptr "}};
  const auto* const found = std::ranges::find(words, bits, &std::pair<u32, std::string_view>::first);
  return found == std::end(words) ? "" : found->second;
}

class Printer {
 public:
  Printer(const WholeInstruction& instruction, u64 address, Syntax syntax, const AddressNamer& namer)
      : instruction_(instruction), address_(address), is_att_(syntax == Syntax::att), namer_(namer) {}

  std::string text() const {
    std::vector<std::string> operands;
    for (const ZydisDecodedOperand& operand : instruction_.shown_operands()) {
      const bool is_unmasked =
          operand.encoding == ZYDIS_OPERAND_ENCODING_MASK && operand.reg.value == ZYDIS_REGISTER_K0;
      const bool is_padding = instruction_.mnemonic == ZYDIS_MNEMONIC_NOP && !operands.empty();
      if (!is_unmasked && !is_padding) operands.push_back(print(operand));
    }
    if (is_att_ && instruction_.mnemonic != ZYDIS_MNEMONIC_ENTER) std::ranges::reverse(operands);
    std::string text = std::string(prefix()) + mnemonic();
    for (const std::string& operand : operands) text += (&operand == operands.data() ? " " : ", ") + operand;
    return text;
  }

 private:
  bool is_transfer() const { return instruction_.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE; }

  std::string_view prefix() const {
    const ZydisInstructionAttributes has = instruction_.attributes;
    if (has & ZYDIS_ATTRIB_HAS_LOCK) return "lock ";
    if (has & ZYDIS_ATTRIB_HAS_REP) return "rep ";
    if (has & ZYDIS_ATTRIB_HAS_REPE) return "repz ";
    return has & ZYDIS_ATTRIB_HAS_REPNE ? "repnz " : "";
  }

  std::string mnemonic() const {
    std::string name = renamed(ZydisMnemonicGetString(instruction_.mnemonic), common_names);
    for (const std::string stem : {"j", "set", "cmov"}) {
      if (name.starts_with(stem)) name.replace(stem.size(), name.size(), renamed(name.substr(stem.size()), conditions));
    }
    if (instruction_.mnemonic == ZYDIS_MNEMONIC_MOV && instruction_.raw.imm[0].size == 64) return "movabs";
    const bool is_far = instruction_.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;
    if (!is_att_) return is_far ? name + " far" : name;
    return is_far ? "l" + name : att_mnemonic(name);
  }

  std::string att_mnemonic(std::string name) const {
    const auto operands = instruction_.shown_operands();
    if (name == "movzx" || name == "movsx" || name == "movsxd") {
      return name.substr(0, 4).append(width_letter(operands[1].size)).append(width_letter(operands[0].size));
    }
    if (instruction_.is_string()) return name.substr(0, 4).append(width_letter(instruction_.operand_width));
    const auto memory = std::ranges::find(operands, ZYDIS_OPERAND_TYPE_MEMORY, &ZydisDecodedOperand::type);
    if (memory != operands.end()) return name.append(width_suffix(name, memory->size));
    const bool is_to_st_i = instruction_.opcode == 0xdc || instruction_.opcode == 0xde;
    return is_to_st_i ? renamed(name, x87_swaps) : renamed(name, att_names);
  }

  // Where no register tells the width of the memory operand.
  std::string_view width_suffix(std::string_view name, u32 bits) const {
    const ZydisInstructionCategory category = instruction_.meta.category;
    if (category == ZYDIS_CATEGORY_X87_ALU) {
      if (name.starts_with("fi")) return bits == 16 ? "s" : bits == 32 ? "l" : "ll";
      return bits == 32 ? "s" : bits == 64 ? "l" : bits == 80 && !name.starts_with("fb") ? "t" : "";
    }
    if (name.find("cvtsi2") != std::string_view::npos || name == "crc32" || name == "nop") return width_letter(bits);
    const bool is_shift = category == ZYDIS_CATEGORY_SHIFT || category == ZYDIS_CATEGORY_ROTATE;
    const auto sizing = instruction_.shown_operands().first(instruction_.operand_count_visible - is_shift);
    const bool has_register = std::ranges::count(sizing, ZYDIS_OPERAND_TYPE_REGISTER, &ZydisDecodedOperand::type) > 0;
    const bool has_one_width = is_transfer() || category == ZYDIS_CATEGORY_SETCC || category == ZYDIS_CATEGORY_PUSH ||
                               category == ZYDIS_CATEGORY_POP || name.starts_with("cmpxchg") ||
                               instruction_.meta.isa_ext != ZYDIS_ISA_EXT_BASE;
    return has_register || has_one_width ? "" : width_letter(bits);
  }

  std::string print(const ZydisDecodedOperand& operand) const {
    if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) return immediate(operand);
    const std::string star = is_att_ && is_transfer() ? "*" : "";
    if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER) return star + name_of(operand.reg.value);
    return is_att_ ? star + att_memory(operand) : intel_memory(operand);
  }

  std::string name_of(ZydisRegister which) const {
    std::string name = ZydisRegisterGetString(which);
    if (ZydisRegisterGetClass(which) == ZYDIS_REGCLASS_X87) name = "st(" + name.substr(2) + ")";
    return is_att_ ? "%" + name : name;
  }

  std::string name_or(u64 address, std::string number) const {
    std::string name = namer_ ? namer_(address) : "";
    return name.empty() ? std::move(number) : std::move(name);
  }

  u64 next_address() const { return address_ + instruction_.length; }

  std::string immediate(const ZydisDecodedOperand& operand) const {
    const u64 value = operand.imm.value.u;
    if (operand.imm.is_relative) return name_or(next_address() + value, hex(next_address() + value));
    const u32 width = operand.imm.is_signed ? instruction_.operand_width : 64;
    const bool is_extended = width == 64 && operand.size < 64;
    return (is_att_ ? "$" : "") +
           (is_extended ? signed_hex(operand.imm.value.s) : hex(value << (64 - width) >> (64 - width)));
  }

  std::string segment(const ZydisDecodedOperandMem& memory) const {
    return memory.segment == ZYDIS_REGISTER_FS || memory.segment == ZYDIS_REGISTER_GS ? name_of(memory.segment) + ":"
                                                                                      : "";
  }

  // Empty when the instruction has none.
  std::string displacement(const ZydisDecodedOperandMem& memory) const {
    const i64 value = memory.disp.value;
    if (memory.base == ZYDIS_REGISTER_RIP) return name_or(next_address() + value, signed_hex(value));
    if (memory.base == ZYDIS_REGISTER_NONE)
      return segment(memory).empty() ? name_or(value, signed_hex(value)) : signed_hex(value);
    return instruction_.raw.disp.size != 0 ? signed_hex(value) : "";
  }

  std::string att_memory(const ZydisDecodedOperand& operand) const {
    const ZydisDecodedOperandMem& memory = operand.mem;
    std::string registers = memory.base != ZYDIS_REGISTER_NONE ? name_of(memory.base) : "";
    if (memory.index != ZYDIS_REGISTER_NONE)
      registers += "," + name_of(memory.index) + "," + std::to_string(memory.scale);
    return segment(memory) + displacement(memory) + (registers.empty() ? "" : "(" + registers + ")");
  }

  std::string intel_memory(const ZydisDecodedOperand& operand) const {
    const ZydisDecodedOperandMem& memory = operand.mem;
    std::string sum;
    const auto add = [&sum](const std::string& term) {
      sum += sum.empty() || term.empty() || term.starts_with('-') ? term : "+" + term;
    };
    if (memory.base != ZYDIS_REGISTER_NONE) add(name_of(memory.base));
    if (memory.index != ZYDIS_REGISTER_NONE) add(name_of(memory.index) + "*" + std::to_string(memory.scale));
    add(displacement(memory));
    return std::string(memory.type == ZYDIS_MEMOP_TYPE_AGEN ? "" : width_word(operand.size)) + segment(memory) + "[" +
           sum + "]";
  }

  const WholeInstruction& instruction_;
  u64 address_;
  bool is_att_;
  const AddressNamer& namer_;
};

}  // namespace

std::optional<Disassembly> disassemble(std::span<const u8> bytes, u64 address, Syntax syntax,
                                       const AddressNamer& namer) {
  const auto instruction = WholeInstruction::decode(bytes);
  if (!instruction) return std::nullopt;
  return Disassembly{Printer(*instruction, address, syntax, namer).text(),
                     ZydisISASetGetString(instruction->meta.isa_set), instruction->length};
}

}  // namespace rex64::emu
