// The tables of an ELF file that a program needs no more once it is loaded.
#pragma once

#include <map>
#include <vector>

#include "api/debug_info/reader.hpp"
#include "loader/elf.hpp"
#include "rex64/symbols.hpp"

namespace rex64::api {

// The types and flags of sections.
constexpr u32 symbol_table = 2, relocations = 4, no_bits = 8, dynamic_symbols = 11;
constexpr u64 is_loaded = 2, is_code = 4, is_thread_local = 0x400, is_compressed = 0x800;

struct Relocation {
  u64 address;
  u32 type;
  u32 symbol;
  u64 addend;
};

const Section* section_at(std::span<const Section> by_address, u64 address);
Segment segment_of(const loader::elf::ProgramHeader& entry);

class ElfTables {
 public:
  explicit ElfTables(Bytes file);

  // Empty when it is missing, damaged, or compressed with anything but zlib.
  Bytes contents_of(std::string_view section) const;

  std::vector<Segment> segments;
  std::vector<Section> sections;  // By address.
  std::vector<Symbol> symbols;    // As SymbolFile has them.
  std::vector<Symbol> jump_slots;
  bool is_dynamic = false;
  bool is_stripped = true;

 private:
  friend class ElfLister;

  struct SectionHeader {
    u32 name;
    u32 type;
    u64 flags;
    u64 address;
    u64 offset;
    u64 size;
    u32 link;
    u32 info;
    u64 alignment;
    u64 entry_size;
  };
  struct Candidate;

  Bytes stored_bytes_of(const SectionHeader& header) const;
  Bytes contents_of(const SectionHeader& header) const;
  const SectionHeader& header_at(u64 index) const;
  std::string_view name_in(u64 string_table, u32 offset);
  std::string_view symbol_name(u64 table, u32 index);
  void read_headers();
  void read_symbols(const SectionHeader& table, std::vector<Candidate>& all);
  void read_slots(const SectionHeader& table, std::vector<Candidate>& all);
  void find_stubs(const SectionHeader& plt, std::vector<Candidate>& all) const;
  void arrange(std::vector<Candidate> all);

  Bytes file_;
  u64 allowance_;  // Of bytes to read. Tables and names that overlap could otherwise multiply the work.
  std::vector<SectionHeader> headers_;
  std::vector<std::string_view> section_names_;
  std::map<u64, std::string_view> choosers_;  // The names of indirect functions, by the addresses of their resolvers.
  std::map<u64, std::string> slot_names_;
  mutable std::map<std::string_view, std::vector<u8>> unpacked_;  // Compressed sections, once they are asked for.
};

}  // namespace rex64::api
