// The tables of an ELF file, entry by entry, as readelf lists them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "rex64/symbols.hpp"

namespace rex64 {

/// Addresses are the file's own. Types are the ABI's names, such as "LOAD", or else numbers. Other names are the
/// file's bytes, so escape them before printing.
struct ElfListing {
  struct ProgramHeader : Segment {
    std::string type;
  };
  struct SectionHeader {
    std::string name;
    std::string type;
    AddressRange range;
    std::uint64_t file_offset = 0;
    bool readable = false;  ///< It is loaded.
    bool writable = false;
    bool executable = false;
    bool is_thread_local = false;
  };
  struct SymbolEntry {
    std::string name;  ///< Demangled.
    std::string type;
    std::string binding;  ///< "local", "global", "weak" or "unique".
    std::string section;  ///< Its name, "undefined", "common" or "absolute".
    std::uint64_t value = 0;
    std::uint64_t size = 0;
    bool is_address = false;  ///< The value moves with the file when it is loaded.
  };
  struct RelocationEntry {
    std::uint64_t address = 0;
    std::string type;
    std::string symbol{};
    std::int64_t addend = 0;
    std::string section{};  ///< The one that it patches. In an object file, `address` is an offset there.
  };

  bool is_position_independent = false;
  bool is_object_file = false;
  std::uint64_t entry = 0;
  std::string interpreter;
  std::vector<std::string> libraries;
  std::vector<ProgramHeader> segments;
  std::vector<SectionHeader> sections;
  std::vector<SymbolEntry> symbols;  ///< From the full table, or else from the dynamic one.
  std::vector<RelocationEntry> relocations;
};

/// A damaged table is listed as far as it can be read. Anything but an x86-64 ELF file has an empty listing.
ElfListing list_elf(std::span<const std::uint8_t> contents);

}  // namespace rex64
