// Lists an ELF file's tables as they are, where ElfTables keeps only what names addresses.
#include "api/debug_info/demangle.hpp"
#include "api/debug_info/elf_tables.hpp"
#include "rex64/elf.hpp"

namespace rex64 {
namespace api {
namespace {

namespace elf = loader::elf;

constexpr std::size_t longest_section_name = 200;

using Name = std::pair<u32, std::string_view>;

constexpr Name segment_types[] = {{0, "NULL"},
                                  {1, "LOAD"},
                                  {2, "DYNAMIC"},
                                  {3, "INTERP"},
                                  {4, "NOTE"},
                                  {6, "PHDR"},
                                  {7, "TLS"},
                                  {0x6474e550, "GNU_EH_FRAME"},
                                  {0x6474e551, "GNU_STACK"},
                                  {0x6474e552, "GNU_RELRO"},
                                  {0x6474e553, "GNU_PROPERTY"}};
constexpr Name section_types[] = {{1, "PROGBITS"},
                                  {2, "SYMTAB"},
                                  {3, "STRTAB"},
                                  {4, "RELA"},
                                  {5, "HASH"},
                                  {6, "DYNAMIC"},
                                  {7, "NOTE"},
                                  {8, "NOBITS"},
                                  {11, "DYNSYM"},
                                  {14, "INIT_ARRAY"},
                                  {15, "FINI_ARRAY"},
                                  {16, "PREINIT_ARRAY"},
                                  {19, "RELR"},
                                  {0x6ffffff6, "GNU_HASH"},
                                  {0x6ffffffd, "VERDEF"},
                                  {0x6ffffffe, "VERNEED"},
                                  {0x6fffffff, "VERSYM"},
                                  {0x70000001, "X86_64_UNWIND"}};
constexpr Name symbol_types[] = {{0, "NOTYPE"}, {1, "OBJECT"}, {2, "FUNC"},  {3, "SECTION"},
                                 {4, "FILE"},   {6, "TLS"},    {10, "IFUNC"}};
constexpr Name bindings[] = {{0, "local"}, {1, "global"}, {2, "weak"}, {10, "unique"}};
constexpr Name relocation_types[] = {
    {0, "NONE"},      {1, "64"},        {2, "PC32"},     {4, "PLT32"},      {5, "COPY"},       {6, "GLOB_DAT"},
    {7, "JUMP_SLOT"}, {8, "RELATIVE"},  {9, "GOTPCREL"}, {10, "32"},        {11, "32S"},       {16, "DTPMOD64"},
    {17, "DTPOFF64"}, {18, "TPOFF64"},  {36, "TLSDESC"}, {37, "IRELATIVE"}, {19, "TLSGD"},     {20, "TLSLD"},
    {21, "DTPOFF32"}, {22, "GOTTPOFF"}, {23, "TPOFF32"}, {24, "PC64"},      {41, "GOTPCRELX"}, {42, "REX_GOTPCRELX"}};

std::string name_of(u32 number, std::span<const Name> names, const std::string& prefix = "") {
  const auto found = std::ranges::find(names, number, &Name::first);
  return found == names.end() ? std::to_string(number) : prefix + std::string(found->second);
}

std::string relocation_type(u32 number) { return name_of(number, relocation_types, "R_X86_64_"); }

}  // namespace

class ElfLister {
 public:
  explicit ElfLister(Bytes file) : tables_(file) {
    tables_.allowance_ = 16 * u64{file.size()};
    constexpr u16 x86_64 = 62;
    if (file.size() < sizeof(elf::Header) || !std::ranges::equal(file.first(elf::magic.size()), elf::magic)) return;
    const auto header = Reader(file).read<elf::Header>();
    if (header.file_class != elf::class_64 || header.machine != x86_64) return;
    unless_damaged([&] { list_segments(file, header); });
    for (std::size_t i = 1; i < tables_.section_names_.size(); ++i) {
      unless_damaged([&] { list_section(tables_.headers_[i], tables_.section_names_[i]); });
    }
  }

  ElfListing listing;

 private:
  using SectionHeader = ElfTables::SectionHeader;

  // Tables and names can overlap, and must not multiply the file's size.
  void spend(u64 bytes) {
    if (bytes > tables_.allowance_) throw Damaged{};
    tables_.allowance_ -= bytes;
  }
  Reader open(const SectionHeader& table) {
    spend(tables_.contents_of(table).size());
    return Reader(tables_.contents_of(table));
  }

  void list_segments(Bytes file, const elf::Header& header) {
    listing.is_object_file = header.type == elf::FileType::relocatable;
    listing.is_position_independent = header.type == elf::FileType::shared;
    listing.entry = header.entry;
    Reader reader(file, header.phoff);
    for (u32 i = 0; i < header.phnum; ++i) {
      const auto entry = reader.read<elf::ProgramHeader>();
      listing.segments.push_back({segment_of(entry), name_of(static_cast<u32>(entry.type), segment_types)});
      if (entry.type == elf::SegmentType::interpreter && listing.interpreter.empty()) {
        listing.interpreter = Reader(file, entry.offset).string();
      }
    }
  }

  void list_section(const SectionHeader& section, std::string_view name) {
    constexpr u32 dynamic = 6, packed_relocations = 19;
    constexpr u64 is_writable = 1;
    const auto has = [&section](u64 flag) { return (section.flags & flag) != 0; };
    listing.sections.push_back({std::string(name),
                                name_of(section.type, section_types),
                                {section.address, section.address + section.size},
                                section.offset,
                                has(is_loaded),
                                has(is_writable),
                                has(is_code),
                                has(is_thread_local)});
    if (section.type == (tables_.is_stripped ? dynamic_symbols : symbol_table)) list_symbols(section);
    if (section.type == relocations) list_relocations(section);
    if (section.type == packed_relocations) list_packed_relocations(section);
    if (section.type == dynamic) list_libraries(section);
  }

  void list_symbols(const SectionHeader& table) {
    constexpr u8 thread_local_object = 6;
    constexpr u16 common = 0xfff2;
    for (Reader reader = open(table); !reader.is_done();) {
      const auto entry = reader.read<elf::Symbol>();
      if (entry.name == 0) continue;
      const u8 type = entry.info & 0xf;
      const bool has_section = entry.shndx != 0 && entry.shndx < tables_.section_names_.size();
      const std::string_view section = has_section             ? tables_.section_names_[entry.shndx]
                                       : entry.shndx == 0      ? "undefined"
                                       : entry.shndx == common ? "common"
                                                               : "absolute";
      spend(section.size());
      listing.symbols.push_back({readable_name(tables_.name_in(table.link, entry.name)), name_of(type, symbol_types),
                                 name_of(entry.info >> 4, bindings), std::string(section), entry.value, entry.size,
                                 has_section && type != thread_local_object});
    }
  }

  void list_relocations(const SectionHeader& table) {
    // Those of the debug information would outnumber the rest.
    if (listing.is_object_file && !(tables_.header_at(table.info).flags & is_loaded)) return;
    for (Reader reader = open(table); !reader.is_done();) {
      const auto [address, type, symbol, addend] = reader.read<Relocation>();
      listing.relocations.push_back({address, relocation_type(type), symbol ? target_name(table.link, symbol) : "",
                                     static_cast<i64>(addend),
                                     listing.is_object_file ? section_name(table.info) : section_name_at(address)});
    }
  }

  // A symbol without a name stands for its section.
  std::string target_name(u32 table, u32 symbol) {
    const std::string_view name = tables_.symbol_name(table, symbol);
    if (!name.empty()) return readable_name(name);
    const Bytes symbols = tables_.contents_of(tables_.header_at(table));
    return section_name(Reader(symbols, symbol * sizeof(elf::Symbol)).read<elf::Symbol>().shndx);
  }

  std::string section_name(u32 index) const {
    return index < tables_.section_names_.size()
               ? std::string(tables_.section_names_[index].substr(0, longest_section_name))
               : "";
  }

  std::string section_name_at(u64 address) const {
    const Section* const section = section_at(tables_.sections, address);
    return section ? section->name.substr(0, longest_section_name) : "";
  }

  // What the file holds where that address is loaded.
  i64 word_at(u64 address) {
    for (const Segment& segment : tables_.segments) {
      spend(1);
      const u64 offset = address - segment.range.start;
      if (offset < segment.file_size) return Reader(tables_.file_, segment.file_offset + offset).read<i64>();
    }
    return 0;
  }

  // An even word is an address. An odd one is a bitmap of the 63 words that come next. Addends lie in place.
  void list_packed_relocations(const SectionHeader& table) {
    constexpr u32 relative = 8;
    u64 next = 0;
    for (Reader reader = open(table); !reader.is_done();) {
      const u64 word = reader.read<u64>();
      const bool is_bitmap = word & 1;
      if (!is_bitmap) next = word;
      for (u32 bit = 1; bit < (is_bitmap ? 64 : 2); ++bit, next += sizeof word) {
        if (is_bitmap && !(word >> bit & 1)) continue;
        spend(sizeof(Relocation));
        listing.relocations.push_back({next, relocation_type(relative), "", word_at(next), section_name_at(next)});
      }
    }
  }

  void list_libraries(const SectionHeader& table) {
    constexpr u64 needed = 1;
    for (Reader reader = open(table); !reader.is_done();) {
      const auto [tag, value] = reader.read<std::array<u64, 2>>();
      if (tag == needed) listing.libraries.emplace_back(tables_.name_in(table.link, value));
    }
  }

  static std::string readable_name(std::string_view name) {
    return demangled(std::string(name.substr(0, name.find('@'))));
  }

  ElfTables tables_;
};

}  // namespace api

ElfListing list_elf(std::span<const std::uint8_t> contents) { return api::ElfLister(contents).listing; }

}  // namespace rex64
