// The parts of an inspection, each both as text for people and as fields for programs.
#pragma once

#include "event.hpp"
#include "names.hpp"
#include "rex64/elf.hpp"

namespace rex64::inspect {

using trace::Fields;
using trace::hex;
using trace::i64;
using trace::u64;

struct Part {
  std::string text;
  Fields fields;
};

// Its columns are the fields of the rows.
Part make_table(std::string_view key, std::string_view title, std::vector<Fields> rows);

// False for an object file or a shared library.
bool is_program(const ElfListing& elf);

Part describe_header(const Module& program, const ElfListing& elf);
Part describe_segments(const Module& program, const ElfListing& elf);
Part describe_sections(const Module& program, const ElfListing& elf);
Part describe_symbols(const Module& program, const ElfListing& elf);
Part describe_relocations(const Module& program, const ElfListing& elf);

Part describe_map(const Machine& machine, const trace::Names& names);
Part describe_stack(const Machine& machine, const trace::Names& names);
Part describe_places(const Machine& machine, const trace::Names& names, const std::vector<std::string>& places);

}  // namespace rex64::inspect
