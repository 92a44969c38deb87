// Any bytes, as an ELF file, give symbols, lines, prototypes and call frames that are in order, or none.
#include <cstdlib>

#include "api/debug_info/call_frames.hpp"
#include "rex64/elf.hpp"

using namespace rex64;

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const u8* data, std::size_t size) {
  list_elf({data, size});
  const SymbolFile file({data, data + size});
  if (!std::ranges::is_sorted(file.symbols(), {}, [](const Symbol& symbol) { return symbol.range.start; }))
    std::abort();

  const api::dwarf::CallFrames frames(file);
  api::dwarf::Fuel fuel(100'000);
  for (const Symbol& symbol : file.symbols()) {
    for (const u64 address : {symbol.range.start, symbol.range.end - 1}) {
      const Section* const section = file.section_at(address);
      if (section && !section->range.contains(address)) std::abort();
      const Symbol* const found = file.symbol_at(address);
      if (found && !found->range.contains(address)) std::abort();
      if (const auto line = file.line_at(address)) file.lines_of(line->path);
      file.prototype_at(address);
      file.variables_at(address);
      if (const auto rules = frames.rules_at(address, fuel)) {
        api::unless_damaged([&] { rules->caller_of({}, [](u64 at) { return ~at; }, fuel); });
      }
    }
  }
  return 0;
}
