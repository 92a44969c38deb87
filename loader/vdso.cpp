// Builds the vDSO. Its functions just make the syscall, which here costs no more than any other way to read a clock.
#include "loader/vdso.hpp"

#include <algorithm>
#include <cstddef>

#include "loader/elf.hpp"

namespace rex64::loader {
namespace {

struct Function {
  std::string_view name;
  u16 syscall;
};

constexpr Function functions[] = {
    {"__vdso_gettimeofday", 96},  {"__vdso_time", 201},   {"__vdso_clock_gettime", 228},
    {"__vdso_clock_getres", 229}, {"__vdso_getcpu", 309},
};
constexpr u32 symbol_count = std::size(functions) + 1;  // Symbol 0 is reserved.

using Code = std::array<u8, 8>;

// mov $number, %eax; syscall; ret
constexpr Code make_syscall(u16 number) {
  return {0xb8, static_cast<u8>(number), static_cast<u8>(number >> 8), 0, 0, 0x0f, 0x05, 0xc3};
}

struct Library {
  elf::Header header;
  elf::ProgramHeader load;
  elf::ProgramHeader dynamic_segment;
  std::array<elf::Dynamic, 9> dynamic;
  std::array<elf::Symbol, symbol_count> symbols;
  struct {
    u32 bucket_count = 1;
    u32 chain_count = symbol_count;
    u32 bucket = symbol_count - 1;
    std::array<u32, symbol_count> chain;
  } hash;
  elf::VersionDefinition version;
  std::array<u16, symbol_count> symbol_versions;
  std::array<char, 140> strings;
  std::array<Code, std::size(functions)> code;
};

constexpr Library make_library() {
  Library library{};
  u32 strings_size = 1;
  const auto add_string = [&](std::string_view text) {
    std::ranges::copy(text, &library.strings.at(strings_size));
    return std::exchange(strings_size, strings_size + static_cast<u32>(text.size()) + 1);
  };

  elf::Header& header = library.header;
  std::ranges::copy(elf::magic, header.magic.begin());
  header.file_class = elf::class_64;
  header.byte_order = elf::little_endian;
  header.version = header.ident_version = 1;
  header.type = elf::FileType::shared;
  header.machine = elf::machine_x86_64;
  header.phoff = header.ehsize = sizeof header;
  header.phentsize = sizeof(elf::ProgramHeader);
  header.phnum = 2;

  const auto segment = [](elf::SegmentType type, u32 flags, u64 offset, u64 size, u64 alignment) {
    return elf::ProgramHeader{type, flags, offset, offset, offset, size, size, alignment};
  };
  library.load = segment(elf::SegmentType::load, elf::readable | elf::executable, 0, sizeof library, emu::page_size);
  library.dynamic_segment =
      segment(elf::SegmentType::dynamic, elf::readable, offsetof(Library, dynamic), sizeof library.dynamic, 8);
  library.dynamic = {{
      {elf::DynamicTag::soname, add_string("linux-vdso.so.1")},
      {elf::DynamicTag::hash, offsetof(Library, hash)},
      {elf::DynamicTag::strtab, offsetof(Library, strings)},
      {elf::DynamicTag::strsz, sizeof library.strings},
      {elf::DynamicTag::symtab, offsetof(Library, symbols)},
      {elf::DynamicTag::syment, sizeof(elf::Symbol)},
      {elf::DynamicTag::verdef, offsetof(Library, version)},
      {elf::DynamicTag::versym, offsetof(Library, symbol_versions)},
      {elf::DynamicTag::null, 0},
  }};
  // Go's runtime reads the version without checking that there is one.
  library.version = {.index = 2, .hash = 0x3ae75f6, .name = add_string("LINUX_2.6")};

  for (u32 i = 0; i < std::size(functions); ++i) {
    library.code[i] = make_syscall(functions[i].syscall);
    library.symbol_versions[i + 1] = library.version.index;
    library.hash.chain[i + 1] = i;
    library.symbols[i + 1] = {.name = add_string(functions[i].name),
                              .info = elf::global_function,
                              .other = 0,
                              .shndx = 1,  // Any section but 0, which would make the symbol undefined.
                              .value = offsetof(Library, code) + i * sizeof(Code),
                              .size = sizeof(Code)};
  }
  return library;
}

constexpr Library library = make_library();
constexpr u64 library_size = 2 * emu::page_size;

}  // namespace

u64 map_vdso(emu::AddressSpace& space, u64 start) {
  const emu::Range code{start + vdso_area_size - library_size, start + vdso_area_size};
  const auto file = std::make_shared<emu::MemoryObject>(space.memory(), library_size);
  file->write(0, {reinterpret_cast<const u8*>(&library), sizeof library});
  space.map({.range = {start, code.start}, .protection = {.read = true}, .name = "[vvar]"});
  space.map({.range = code, .protection = {.read = true, .execute = true}, .object = file, .name = "[vdso]"});
  return code.start;
}

}  // namespace rex64::loader
