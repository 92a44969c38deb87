// Hand-made ELF files, for tests to bend in any way.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "loader/elf.hpp"

namespace rex64::test {

// By default: one readable and executable segment at `base` that holds the whole file, entered at `code`.
struct ElfFile {
  static constexpr u64 base = 0x400000;
  static constexpr u64 code_offset = 0x200;

  explicit ElfFile(std::string_view machine_code = "\xf4") : code(machine_code) {
    header.magic = {'\177', 'E', 'L', 'F'};
    header.file_class = loader::elf::class_64;
    header.byte_order = loader::elf::little_endian;
    header.type = loader::elf::FileType::executable;
    header.machine = loader::elf::machine_x86_64;
    header.entry = base + code_offset;
    header.phoff = sizeof header;
    header.phentsize = sizeof(loader::elf::ProgramHeader);
    const u64 size = code_offset + code.size();
    add(loader::elf::SegmentType::load, loader::elf::readable | loader::elf::executable, 0, base, size, size);
  }

  void add(loader::elf::SegmentType type, u32 flags, u64 offset, u64 address, u64 file_size, u64 memory_size) {
    segments.push_back({type, flags, offset, address, address, file_size, memory_size, 0x1000});
    ++header.phnum;
  }

  void make_position_independent() {
    header.type = loader::elf::FileType::shared;
    header.entry -= base;
    for (loader::elf::ProgramHeader& segment : segments) segment.vaddr -= base;
  }

  void set_interpreter(const std::string& path) {
    add(loader::elf::SegmentType::interpreter, 0, code_offset + code.size(), 0, path.size() + 1, path.size() + 1);
    code += path + '\0';
  }

  std::string bytes() const {
    std::string file(code_offset, '\0');
    std::memcpy(file.data(), &header, sizeof header);
    std::memcpy(file.data() + sizeof header, segments.data(), segments.size() * sizeof segments[0]);
    return file + code;
  }

  loader::elf::Header header{};
  std::vector<loader::elf::ProgramHeader> segments;
  std::string code;
};

}  // namespace rex64::test
