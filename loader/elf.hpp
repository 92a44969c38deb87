// The structures and constants of 64-bit ELF files, under the System V ABI's names without their prefixes.
#pragma once

#include <array>
#include <string_view>

#include "host/integers.hpp"

namespace rex64::loader::elf {

constexpr std::string_view magic = "\177ELF";
constexpr u8 class_32 = 1;
constexpr u8 class_64 = 2;
constexpr u8 little_endian = 1;
constexpr u8 big_endian = 2;
constexpr u16 machine_x86_64 = 62;
constexpr u16 section_header_size = 64;

enum class FileType : u16 { none, relocatable, executable, shared, core };

struct Header {
  std::array<char, 4> magic;
  u8 file_class;
  u8 byte_order;
  u8 ident_version;
  std::array<u8, 9> abi;
  FileType type;
  u16 machine;
  u32 version;
  u64 entry;
  u64 phoff;
  u64 shoff;
  u32 flags;
  u16 ehsize;
  u16 phentsize;
  u16 phnum;
  u16 shentsize;
  u16 shnum;
  u16 shstrndx;
};
static_assert(sizeof(Header) == 64);

enum class SegmentType : u32 { load = 1, dynamic = 2, interpreter = 3, gnu_stack = 0x6474e551 };

constexpr u32 executable = 1;
constexpr u32 writable = 2;
constexpr u32 readable = 4;

struct ProgramHeader {
  SegmentType type;
  u32 flags;
  u64 offset;
  u64 vaddr;
  u64 paddr;
  u64 filesz;
  u64 memsz;
  u64 align;
};
static_assert(sizeof(ProgramHeader) == 56);

enum class DynamicTag : u64 {
  null = 0,
  hash = 4,
  strtab = 5,
  symtab = 6,
  strsz = 10,
  syment = 11,
  soname = 14,
  versym = 0x6fff'fff0,
  verdef = 0x6fff'fffc,
};

struct Dynamic {
  DynamicTag tag;
  u64 value;
};

// An Elf64_Verdef, followed by its one Elf64_Verdaux.
struct VersionDefinition {
  u16 revision = 1;
  u16 flags = 0;
  u16 index = 0;
  u16 name_count = 1;
  u32 hash = 0;
  u32 name_offset = 20;
  u32 next = 0;
  u32 name = 0;
  u32 next_name = 0;
};

constexpr u8 global_function = 0x12;

struct Symbol {
  u32 name;
  u8 info;
  u8 other;
  u16 shndx;
  u64 value;
  u64 size;
};
static_assert(sizeof(Symbol) == 24);

// The types of the auxiliary vector's entries.
enum class Aux : u64 {
  null = 0,
  phdr = 3,
  phent = 4,
  phnum = 5,
  pagesz = 6,
  base = 7,
  flags = 8,
  entry = 9,
  uid = 11,
  euid = 12,
  gid = 13,
  egid = 14,
  platform = 15,
  hwcap = 16,
  clktck = 17,
  secure = 23,
  random = 25,
  hwcap2 = 26,
  rseq_feature_size = 27,
  rseq_align = 28,
  execfn = 31,
  sysinfo_ehdr = 33,
  minsigstksz = 51,
};

}  // namespace rex64::loader::elf
