// What the file says, with its addresses moved to where the process has them.
#include <fmt/core.h>

#include <tuple>

#include "kernel_views.hpp"
#include "part.hpp"

namespace rex64::inspect {
namespace {

using trace::permissions_of;

i64 size_of(AddressRange range) { return static_cast<i64>(range.end - range.start); }

bool holds(const ElfListing::ProgramHeader& segment, const ElfListing::SectionHeader& section) {
  // .tbss takes no room outside the template for threads, so its addresses are also those of the next section.
  const bool is_template = segment.type == "TLS";
  if (is_template ? !section.is_thread_local : section.is_thread_local && section.type == "NOBITS") return false;
  return section.readable && segment.range.contains(section.range.start) && section.range.end <= segment.range.end;
}

std::string kind_of(const ElfListing& elf) {
  if (!is_program(elf)) return elf.is_object_file ? "an object file, not yet linked" : "a shared library";
  return fmt::format("{}, {} linked", elf.is_position_independent ? "position-independent" : "at a fixed address",
                     elf.interpreter.empty() ? "statically" : "dynamically");
}

}  // namespace

bool is_program(const ElfListing& elf) {
  return !elf.is_object_file && (elf.entry != 0 || !elf.is_position_independent);
}

Part describe_header(const Module& program, const ElfListing& elf) {
  const std::string path = printable(program.path);
  const std::string interpreter = printable(elf.interpreter);
  const Symbol* const start = program.file->symbol_at(elf.entry);
  std::vector<std::string> libraries;
  const std::string type = elf.is_object_file ? "REL" : elf.is_position_independent ? "DYN" : "EXEC";
  std::string text = fmt::format("Header of {}\n  type         {}: {}, for x86-64{}\n", path, type, kind_of(elf),
                                 program.file->is_stripped() ? ", stripped" : "");
  if (is_program(elf)) {
    text +=
        fmt::format("  entry        {:#x}{}\n", elf.entry + program.bias, start ? " " + printable(start->name) : "");
  } else {
    text += fmt::format("  addresses    offsets in {}, since it is not loaded\n",
                        elf.is_object_file ? "each section" : "its image");
  }
  if (program.bias != 0)
    text += fmt::format("  bias         {:#x}, added to the file's addresses here and below\n", program.bias);
  if (!interpreter.empty())
    text += fmt::format("  interpreter  {}, which runs first and loads the libraries\n", interpreter);
  for (const std::string& library : elf.libraries) {
    text += fmt::format("  library      {}\n", libraries.emplace_back(printable(library)));
  }
  return {text,
          {{"path", path},
           {"type", type},
           {"machine", std::string("x86-64")},
           {"entry", hex(elf.entry + program.bias)},
           {"bias", hex(program.bias)},
           {"stripped", program.file->is_stripped()},
           {"interpreter", interpreter},
           {"libraries", libraries}}};
}

Part describe_segments(const Module& program, const ElfListing& elf) {
  constexpr std::size_t most_sections = 100;
  std::vector<Fields> rows;
  for (const ElfListing::ProgramHeader& segment : elf.segments) {
    std::vector<std::string> sections;
    for (const ElfListing::SectionHeader& section : elf.sections) {
      if (sections.size() == most_sections) break;
      if (holds(segment, section)) sections.push_back(printable(section.name.substr(0, trace::Names::longest)));
    }
    rows.push_back({{"type", segment.type},
                    {"address", hex(segment.range.start + (segment.type == "GNU_STACK" ? 0 : program.bias))},
                    {"memory_size", size_of(segment.range)},
                    {"offset", hex(segment.file_offset)},
                    {"file_size", static_cast<i64>(segment.file_size)},
                    {"permissions", permissions_of(segment)},
                    {"sections", sections}});
  }
  return make_table("segments", "Segments", std::move(rows));
}

Part describe_sections(const Module& program, const ElfListing& elf) {
  std::vector<Fields> rows;
  rows.reserve(elf.sections.size());
  for (const ElfListing::SectionHeader& section : elf.sections) {
    rows.push_back({{"name", printable(section.name)},
                    {"type", section.type},
                    {"address", section.readable ? hex(section.range.start + program.bias) : ""},
                    {"size", size_of(section.range)},
                    {"offset", hex(section.file_offset)},
                    {"permissions", permissions_of(section)}});
  }
  return make_table("sections", "Sections", std::move(rows));
}

Part describe_symbols(const Module& program, const ElfListing& elf) {
  std::vector<const ElfListing::SymbolEntry*> symbols;
  for (const ElfListing::SymbolEntry& symbol : elf.symbols) {
    if (symbol.type != "FILE") symbols.push_back(&symbol);
  }
  std::ranges::sort(symbols, {}, [&elf](const auto* symbol) {
    const std::string_view section = elf.is_object_file ? std::string_view(symbol->section) : "";
    return std::tuple(symbol->is_address, section, symbol->value, symbol);
  });
  std::vector<Fields> rows;
  rows.reserve(symbols.size());
  for (const ElfListing::SymbolEntry* const symbol : symbols) {
    rows.push_back({{"address", hex(symbol->value + (symbol->is_address ? program.bias : 0))},
                    {"size", static_cast<i64>(symbol->size)},
                    {"binding", symbol->binding},
                    {"type", symbol->type},
                    {"section", printable(symbol->section)},
                    {"name", printable(symbol->name)}});
  }
  return make_table("symbols", "Symbols", std::move(rows));
}

Part describe_relocations(const Module& program, const ElfListing& elf) {
  std::vector<Fields> rows;
  for (const ElfListing::RelocationEntry& relocation : elf.relocations) {
    const auto addend = static_cast<u64>(relocation.addend);
    rows.push_back({{"address", hex(relocation.address + program.bias)},
                    {"section", printable(relocation.section)},
                    {"type", relocation.type},
                    {"addend", relocation.addend < 0 ? '-' + hex(-addend) : hex(addend)},
                    {"symbol", printable(relocation.symbol)}});
  }
  return make_table("relocations", "Relocations", std::move(rows));
}

}  // namespace rex64::inspect
