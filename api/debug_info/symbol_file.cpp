// A SymbolFile reads its ELF tables at once, and its DWARF when it is first asked for.
#include "api/debug_info/call_frames.hpp"
#include "api/debug_info/dwarf.hpp"
#include "api/debug_info/elf_tables.hpp"

namespace rex64 {

struct SymbolFile::Parts {
  explicit Parts(std::vector<u8> bytes) : contents(std::move(bytes)), tables(contents) {
    for (const Symbol& symbol : tables.symbols) {
      const bool is_covered = !outermost.empty() && outermost.back()->range.contains(symbol.range.start);
      if (!is_covered && symbol.range.end > symbol.range.start) outermost.push_back(&symbol);
    }
  }

  api::dwarf::Sections dwarf_sections() const {
    const auto section = [this](const std::string& name) { return tables.contents_of(".debug_" + name); };
    return {section("info"),     section("abbrev"),      section("line"), section("str"),
            section("line_str"), section("str_offsets"), section("addr")};
  }
  api::dwarf::Info& dwarf_info() { return info ? *info : info.emplace(dwarf_sections()); }
  api::dwarf::Lines& dwarf_lines() { return lines ? *lines : lines.emplace(dwarf_sections(), dwarf_info()); }

  std::vector<u8> contents;
  api::ElfTables tables;
  std::vector<const Symbol*> outermost;  // Without aliases, and without labels inside functions.
  std::optional<api::dwarf::Info> info;
  std::optional<api::dwarf::Lines> lines;
  std::optional<api::dwarf::CallFrames> call_frames;
};

SymbolFile::SymbolFile(std::vector<std::uint8_t> contents) : parts_(std::make_unique<Parts>(std::move(contents))) {}
SymbolFile::~SymbolFile() = default;

std::span<const u8> SymbolFile::contents() const { return parts_->contents; }
std::span<const u8> SymbolFile::contents_of(std::string_view section) const {
  return parts_->tables.contents_of(section);
}

std::span<const Segment> SymbolFile::segments() const { return parts_->tables.segments; }
std::span<const Section> SymbolFile::sections() const { return parts_->tables.sections; }
std::span<const Symbol> SymbolFile::symbols() const { return parts_->tables.symbols; }
std::span<const Symbol> SymbolFile::jump_slots() const { return parts_->tables.jump_slots; }
bool SymbolFile::is_dynamic() const { return parts_->tables.is_dynamic; }
bool SymbolFile::is_stripped() const { return parts_->tables.is_stripped; }

const Section* SymbolFile::section_at(std::uint64_t address) const { return api::section_at(sections(), address); }

const Symbol* SymbolFile::symbol_at(std::uint64_t address) const {
  const auto& all = parts_->outermost;
  const auto found = std::ranges::upper_bound(all, address, {}, [](const Symbol* symbol) { return symbol->range.end; });
  return found != all.end() && (*found)->range.contains(address) ? *found : nullptr;
}

std::optional<SourceLine> SymbolFile::line_at(std::uint64_t address) const { return parts_->dwarf_lines().at(address); }

std::vector<LineStart> SymbolFile::lines_of(std::string_view path) const { return parts_->dwarf_lines().of(path); }

std::optional<Prototype> SymbolFile::prototype_at(std::uint64_t function) const {
  return parts_->dwarf_info().prototype_at(function);
}

std::vector<StackVariable> SymbolFile::variables_at(std::uint64_t function) const {
  return parts_->dwarf_info().variables_at(function);
}

const api::dwarf::CallFrames& api::dwarf::CallFrames::of(const SymbolFile& file) {
  std::optional<CallFrames>& kept = file.parts_->call_frames;
  return kept ? *kept : kept.emplace(file);
}

}  // namespace rex64
