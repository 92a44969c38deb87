#include "api/process_view.hpp"

#include <algorithm>

#include "rex64/instruction.hpp"

namespace rex64::api {

const Module* ProcessView::module_at(u64 address) const {
  const auto found =
      std::ranges::find_if(modules, [&](const Module& module) { return module.range.contains(address); });
  return found == modules.end() ? nullptr : &*found;
}

bool ProcessView::allows(u64 address, emu::Access access) const {
  const emu::Region* const region = region_at(address);
  return region && region->protection.allows(access);
}

std::optional<u64> ProcessView::word_at(u64 address) const {
  u64 word = 0;
  if (memory.space->peek(address, {reinterpret_cast<u8*>(&word), sizeof word}) != sizeof word) return std::nullopt;
  return word;
}

bool ProcessView::follows_call(u64 address) const {
  constexpr std::size_t longest_call = 7;  // Without its prefixes.
  constexpr u8 direct = 0xe8, indirect = 0xff;
  if (!allows(address - 1, emu::Access::execute)) return false;
  for (std::size_t length = 2; length <= longest_call; ++length) {
    std::array<u8, longest_call> buffer{};
    const std::span code(buffer.data(), length);
    if (memory.space->peek(address - length, code) != length || (code[0] != direct && code[0] != indirect)) continue;
    const auto instruction = disassemble(code, address - length);
    if (instruction && instruction->kind == InstructionKind::call && instruction->length == length) return true;
  }
  return false;
}

}  // namespace rex64::api
