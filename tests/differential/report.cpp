// Each piece of state has a name and a text; a report is the pieces that matter.
#include "tests/differential/report.hpp"

#include <fmt/format.h>

#include <set>

#include "tests/differential/instruction.hpp"

namespace rex64::differential {
namespace {

using Pieces = std::vector<std::pair<std::string, std::string>>;

// As one number, in groups of 32 bits.
std::string hex_number(std::span<const u8> bytes) {
  std::string text;
  for (std::size_t i = bytes.size(); i-- > 0;) text += fmt::format("{:02x}{}", bytes[i], i % 4 == 0 && i ? "_" : "");
  return text;
}

std::string with_bit_names(u32 value, std::initializer_list<std::string_view> names) {
  std::string text = fmt::format("{:04x}", value);
  for (u32 bit = 0; const std::string_view name : names) {
    if (value >> bit++ & 1 && !name.empty()) text += fmt::format(" {}", name);
  }
  return text;
}

std::string name_of(ZydisRegisterClass kind, u32 index) {
  return ZydisRegisterGetString(ZydisRegisterEncode(kind, index));
}

Pieces pieces_of(const emu::CpuState& cpu, u32 first_top) {
  const emu::X87State& x87 = cpu.x87;
  Pieces pieces{
      {"rip", fmt::format("{:x}", cpu.rip)},
      {"rflags", with_bit_names(cpu.rflags, {"CF", "", "PF", "", "AF", "", "ZF", "SF", "TF", "", "DF", "OF"})},
      {"fs base", fmt::format("{:x}", cpu.fs_base)},
      {"gs base", fmt::format("{:x}", cpu.gs_base)},
      {"selectors", fmt::format("{:x}", fmt::join(cpu.selectors, " "))},
      {"mxcsr", with_bit_names(cpu.mxcsr, {"IE", "DE", "ZE", "OE", "UE", "PE", "DAZ", "", "", "", "", "", "", "RC0",
                                           "RC1", "FTZ"})},
      {"x87 control", fmt::format("{:04x}", x87.control)},
      {"x87 status", with_bit_names(x87.status, {"IE", "DE", "ZE", "OE", "UE", "PE", "SF", "ES", "C0", "C1", "C2", "",
                                                 "", "", "C3"})},
      {"x87 stack", fmt::format("top {}, occupied {:08b}", x87.top, x87.occupied)},
      {"x87 last", fmt::format("opcode {:x} at {:x} on {:x}", x87.last_opcode, x87.last_instruction, x87.last_operand)},
  };
  for (u32 i = 0; i < 16; ++i)
    pieces.emplace_back(name_of(ZYDIS_REGCLASS_GPR64, i), fmt::format("{:016x}", cpu.gpr[i]));
  for (u32 i = 0; i < 16; ++i) pieces.emplace_back(name_of(ZYDIS_REGCLASS_YMM, i), hex_number(cpu.ymm[i].bytes));
  for (u32 i = 0; i < 8; ++i) {
    const u32 slot = (first_top + i) % 8;
    pieces.emplace_back(
        fmt::format("st{}=mm{}", i, slot),
        fmt::format("{:04x} {:016x}", x87.registers[slot].sign_and_exponent, x87.registers[slot].significand));
  }
  return pieces;
}

// Adds the names of the pieces that the instruction uses.
void add_inputs(const Instruction& instruction, u32 top, std::set<std::string>& names) {
  const auto add_slot = [&](u32 i) { names.insert(fmt::format("st{}=mm{}", i % 8, (top + i) % 8)); };
  const auto add = [&](ZydisRegister reg) {
    const ZydisRegisterClass kind = ZydisRegisterGetClass(reg);
    if (is_gpr(reg)) names.insert(name_of(ZYDIS_REGCLASS_GPR64, index_of(reg)));
    if (kind == ZYDIS_REGCLASS_XMM || kind == ZYDIS_REGCLASS_YMM) {
      names.insert({name_of(ZYDIS_REGCLASS_YMM, index_of(reg)), "mxcsr"});
    }
    if (kind == ZYDIS_REGCLASS_X87) add_slot(index_of(reg));
    if (kind == ZYDIS_REGCLASS_MMX) add_slot(index_of(reg) - top);
    if (reg == ZYDIS_REGISTER_FS) names.insert("fs base");
    if (reg == ZYDIS_REGISTER_GS) names.insert("gs base");
  };
  for (const Operand& operand : instruction.all_operands()) {
    if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER) add(operand.reg.value);
    if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY) continue;
    for (const ZydisRegister reg : {operand.mem.base, operand.mem.index, operand.mem.segment}) add(reg);
  }
  if (instruction.is_x87() || instruction.uses(ZYDIS_REGCLASS_MMX)) {
    names.insert({"x87 control", "x87 status", "x87 stack"});
  }
}

std::string memory_inputs(const Case& test, const Instruction& instruction) {
  std::string text;
  for (const Operand& operand : instruction.all_operands()) {
    if (!is_memory(operand)) continue;
    const u64 address = linear_address(instruction, operand, test.cpu);
    Bytes bytes(std::min(operand.size / 8, 32));
    for (u32 i = 0; i < bytes.size(); ++i) bytes[i] = test.load(address + i, 1);
    text += fmt::format("    [{:x}] {}  (data{:+#x})\n", address, hex_number(bytes), i64(address - test.data_base));
  }
  return text;
}

std::string text_of(const std::optional<Ending>& ending) {
  constexpr std::array traps{"#DE", "#DB", "",    "INT3", "#OF", "", "#UD", "",    "", "",
                             "#TS", "#NP", "#SS", "#GP",  "#PF", "", "#MF", "#AC", "", "#XM"};
  constexpr std::array accesses{"reading", "writing", "executing"};
  if (!ending) return "no trap";
  if (ending->trap != emu::Trap::page_fault) return traps.at(u8(ending->trap));
  return fmt::format("#PF {} {:x}", accesses[u8(ending->access)], ending->address);
}

std::string difference(std::string_view name, std::string_view expected, std::string_view actual) {
  return expected == actual ? "" : fmt::format("  {:<14} want {}\n  {:<14} got  {}\n", name, expected, "", actual);
}

}  // namespace

std::string describe_case(const Case& test) {
  std::string text;
  std::string memory;
  std::set<std::string> inputs{"rflags"};
  for (u64 address = test.cpu.rip; address < test.cpu.rip + test.code_size;) {
    const auto instruction = Instruction::decode(test.code_at(address));
    const auto bytes = test.code_at(address).first(instruction ? instruction->length : 1);
    text += fmt::format("  {:x}  {:<36} {}\n", address, fmt::format("{:02x}", fmt::join(bytes, " ")),
                        instruction ? instruction->text(address) : "(invalid)");
    if (instruction) add_inputs(*instruction, test.cpu.x87.top, inputs);
    if (bytes.size() == test.code_size && instruction) memory = memory_inputs(test, *instruction);
    address += bytes.size();
  }
  for (const auto& [name, value] : pieces_of(test.cpu, test.cpu.x87.top)) {
    if (inputs.contains(name)) text += fmt::format("    {:<17} {}\n", name, value);
  }
  return text + memory;
}

std::string describe_difference(const Case& test, const Outcome& expected, const Outcome& actual) {
  std::string text = difference("ending", text_of(expected.ending), text_of(actual.ending));
  if (text.empty() && expected.has_faulted()) text = fmt::format("  both end with {}\n", text_of(expected.ending));
  const Pieces wanted = pieces_of(expected.cpu, test.cpu.x87.top);
  const Pieces got = pieces_of(actual.cpu, test.cpu.x87.top);
  for (u32 i = 0; i < wanted.size(); ++i) text += difference(wanted[i].first, wanted[i].second, got[i].second);

  constexpr u32 row = 16;
  for (u32 at = 0, rows_left = 4; at < window_size && rows_left > 0; at += row) {
    const std::string rows =
        difference(fmt::format("[{:x}]", test.data_base + at), hex_number(std::span(expected.data).subspan(at, row)),
                   hex_number(std::span(actual.data).subspan(at, row)));
    rows_left -= !rows.empty();
    text += rows;
  }
  return text;
}

}  // namespace rex64::differential
