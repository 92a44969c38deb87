// Which CPUID bit announces an instruction, and which CPU model should have it.
#pragma once

#include <functional>

#include "emu/cpu_model.hpp"
#include "tests/differential/instruction.hpp"

namespace rex64::differential {

using Cpuid = std::function<emu::CpuidResult(u32 leaf, u32 subleaf)>;

struct Extension {
  std::string_view name;
  std::optional<emu::CpuModel> first_model;  // Empty when no model has it.
  u32 leaf;
  u32 emu::CpuidResult::* word;
  u32 bit;
  std::vector<ZydisISASet> sets;
  u32 subleaf = 0;

  bool is_in(emu::CpuModel model) const { return first_model && model >= *first_model; }
  bool is_announced_by(const Cpuid& cpuid) const { return cpuid(leaf, subleaf).*word >> bit & 1; }
};

std::span<const Extension> extensions();

// Null for the extensions that are not even listed.
const Extension* extension_of(const Instruction& instruction);

}  // namespace rex64::differential
