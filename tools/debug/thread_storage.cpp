// The word after the thread pointer leads to a table of blocks, by module number. The program's number is 1.
#include "thread_storage.hpp"

#include <algorithm>

#include "names.hpp"

namespace rex64::debug {
namespace {

using trace::read_word;

// glibc describes its fields for debuggers, each as three 32-bit words: size, count and offset.
std::optional<u64> module_number(const Machine& machine, u64 link_map) {
  for (const Module& module : machine.modules()) {
    const auto symbols = module.file->symbols();
    const auto field = std::ranges::find(symbols, "_thread_db_link_map_l_tls_modid", &Symbol::name);
    if (field == symbols.end()) continue;
    return read_word(machine, link_map + static_cast<u32>(read_word(machine, module.bias + field->range.start + 8)));
  }
  constexpr u64 previous_module = 32;
  return read_word(machine, link_map + previous_module) == 0 ? std::optional<u64>(1) : std::nullopt;
}

}  // namespace

u64 thread_storage_of(const Machine& machine, u64 link_map) {
  const u64 table = read_word(machine, machine.registers().fs_base + 8);
  const std::optional<u64> number = link_map == 0 ? 1 : module_number(machine, link_map);
  // Entries are one word in musl. In glibc they are two, and the second word of the first is unused.
  const u64 entry_size = read_word(machine, table + 8) == 0 ? 16 : 8;
  const u64 block = number.value_or(0) != 0 ? read_word(machine, table + *number * entry_size) : 0;
  if (!machine.mapping_at(block)) throw Refusal{Refusal::bad_address};
  return block;
}

}  // namespace rex64::debug
