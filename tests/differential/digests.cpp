// The file has the version of Zydis, and then a line for each group: its name and two hashes.
#include "tests/differential/digests.hpp"

#include <fmt/format.h>

#include <fstream>

namespace rex64::differential {
namespace {

void add_registers(Hash& hash, const emu::CpuState& cpu) {
  const emu::X87State& x87 = cpu.x87;
  for (const u64 gpr : cpu.gpr) hash.add(gpr);
  for (const emu::VectorRegister& ymm : cpu.ymm) hash.add(ymm.bytes);
  for (const emu::X87Register& reg : x87.registers) hash.add(reg.significand).add(reg.sign_and_exponent);
  for (const u16 selector : cpu.selectors) hash.add(selector);
  hash.add(cpu.rip).add(cpu.rflags).add(cpu.mxcsr).add(cpu.fs_base).add(cpu.gs_base);
  hash.add(x87.control).add(x87.status).add(x87.top).add(x87.occupied);
  hash.add(x87.last_opcode).add(x87.last_instruction).add(x87.last_operand);
}

void add_changes(Hash& hash, const Window& before, const Window& after) {
  constexpr u32 line = 64;
  for (u32 at = 0; at < window_size; at += line) {
    if (std::memcmp(&before[at], &after[at], line) != 0) hash.add(at).add(std::span(after).subspan(at, line));
  }
}

}  // namespace

void Digest::add(const Case& test, const Outcome& outcome) {
  Hash input;
  add_registers(input, test.cpu);
  add_changes(input, background(), test.data);
  cases = input.add(test.code_at(test.cpu.rip).first(test.code_size)).add(cases).value();

  Hash output;
  add_registers(output, outcome.cpu);
  add_changes(output, test.data, outcome.data);
  if (const auto& ending = outcome.ending) output.add(u8(ending->trap)).add(u8(ending->access)).add(ending->address);
  outcomes = output.add(outcomes).value();
}

Digests read_digests(const std::string& path) {
  std::ifstream file(path);
  Digests digests;
  std::string name;
  file >> name >> std::hex >> digests.zydis_version;
  for (Digest digest; file >> name >> digest.cases >> digest.outcomes;) digests.groups[name] = digest;
  if (!file.eof()) throw std::runtime_error("cannot read digests from " + path);
  return digests;
}

void write_digests(const std::string& path, const Digests& digests) {
  std::ofstream file(path);
  file << fmt::format("zydis {:016x}\n", digests.zydis_version);
  for (const auto& [name, digest] : digests.groups) {
    file << fmt::format("{} {:016x} {:016x}\n", name, digest.cases, digest.outcomes);
  }
  if (!file.flush()) throw std::runtime_error("cannot write digests to " + path);
}

}  // namespace rex64::differential
