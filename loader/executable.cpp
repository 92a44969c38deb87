// Reads ELF headers and "#!" lines. It accepts what Linux accepts, which is far more than the ELF standard allows.
#include "loader/executable.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "loader/elf.hpp"
#include "loader/identify.hpp"
#include "loader/load.hpp"

namespace rex64::loader {
namespace {

constexpr u64 max_path_size = 4096;
constexpr u64 max_program_headers = 65536 / sizeof(elf::ProgramHeader);

auto refuse(std::string message, Failure failure = Failure::not_executable) {
  return tl::unexpected(Error{failure, std::move(message)});
}

auto refuse_cut_short(const emu::MemoryObject& file, std::string_view part, Failure failure) {
  return refuse(fmt::format("the file is cut short (truncated): it ends after {} bytes, before the end of its {}",
                            file.size(), part),
                failure);
}

template <class Container>
bool read_whole(emu::MemoryObject& file, u64 offset, Container& into) {
  const std::span bytes(reinterpret_cast<u8*>(into.data()), into.size() * sizeof into[0]);
  return offset < file.size() && file.read(offset, bytes) == bytes.size();
}

std::string read_start(emu::MemoryObject& file) {
  std::string start(emu::page_size, '\0');
  start.resize(file.read(0, {reinterpret_cast<u8*>(start.data()), start.size()}));
  return start;
}

// Linux looks at 255 bytes. It cuts a longer argument short, but never an interpreter's name.
Result<Script> parse_script(std::string start) {
  constexpr std::string_view blanks = " \t";
  start.resize(255);
  std::string_view line = std::string_view(start).substr(2);
  const bool is_whole = line.find_first_of(std::string_view("\n\0", 2)) != std::string_view::npos;
  line = line.substr(0, line.find_first_of(std::string_view("\n\0", 2)));
  line.remove_prefix(std::min(line.find_first_not_of(blanks), line.size()));
  if (line.empty()) return refuse("its #! line names no interpreter");
  if (!is_whole && line.find_first_of(blanks) == std::string_view::npos) return refuse("its #! line is too long");

  line = line.substr(0, line.find_last_not_of(blanks) + 1);
  const std::size_t name_end = line.find_first_of(blanks);
  Script script{.interpreter = std::string(line.substr(0, name_end)), .argument = std::nullopt};
  if (name_end != std::string_view::npos) script.argument = line.substr(line.find_first_not_of(blanks, name_end));
  return script;
}

// Linux ignores the class, byte order and versions, and hand-made files keep code there.
bool is_x86_64_program(const elf::Header& header) {
  return std::ranges::equal(header.magic, elf::magic) && header.machine == elf::machine_x86_64 &&
         (header.type == elf::FileType::executable || header.type == elf::FileType::shared) &&
         header.phentsize == sizeof(elf::ProgramHeader) && header.phnum != 0 && header.phnum <= max_program_headers;
}

Result<Segment> check_segment(const elf::ProgramHeader& entry) {
  const auto damaged = [&](std::string_view how) {
    return refuse(fmt::format("the file is damaged: its segment at {:#x} {}", entry.vaddr, how));
  };
  if (entry.filesz > entry.memsz) return damaged("is larger in the file than in memory");
  if (entry.vaddr >= user_space_end || entry.memsz > user_space_end - entry.vaddr) {
    return damaged("does not fit in the address space");
  }
  if (entry.filesz != 0 && entry.offset >> 62 != 0) return damaged("lies outside the file");
  if (entry.filesz != 0 && emu::page_offset(entry.vaddr) != emu::page_offset(entry.offset)) {
    return damaged("is not aligned as its bytes in the file are");
  }
  return Segment{
      .address = entry.vaddr,
      .memory_size = entry.memsz,
      .file_offset = entry.offset,
      .file_size = entry.filesz,
      .protection = {.read = (entry.flags & elf::readable) != 0,
                     .write = (entry.flags & elf::writable) != 0,
                     .execute = (entry.flags & elf::executable) != 0},
  };
}

Result<std::string> read_interpreter_path(emu::MemoryObject& file, const elf::ProgramHeader& entry) {
  constexpr std::string_view damaged = "the file is damaged: the name of its interpreter is not a path";
  if (entry.filesz < 2 || entry.filesz > max_path_size) return refuse(std::string(damaged));
  std::string path(entry.filesz, '\0');
  if (!read_whole(file, entry.offset, path)) return refuse_cut_short(file, "interpreter's name", Failure::io);
  if (path.back() != '\0') return refuse(std::string(damaged));
  path.resize(path.find('\0'));
  return path;
}

// Linux starts a file that lacks part of a segment, and it crashes later. Tiny hand-made files claim more bytes than
// they have on purpose, and never touch them; they have one segment, no sections, and the code at their entry.
bool is_cut_short(const Elf& program, const elf::Header& header) {
  const u64 size = program.file->size();
  const bool has_sections = header.shentsize == elf::section_header_size && header.shoff != 0 && header.shnum != 0;
  return std::ranges::any_of(program.segments, [&](const Segment& segment) {
    const u64 end = segment.file_offset + segment.file_size;
    if (segment.file_size == 0 || end <= size) return false;
    const u64 entry_offset = program.entry - segment.address;
    const bool lacks_entry = entry_offset < segment.file_size && segment.file_offset + entry_offset >= size;
    const bool lacks_pages = end > emu::page_ceiling(size);
    return (has_sections && header.shoff >= end) || lacks_entry || (lacks_pages && program.segments.size() > 1);
  });
}

Result<Elf> read_elf(std::shared_ptr<emu::MemoryObject> file, std::string path, std::string_view start) {
  elf::Header header{};
  std::memcpy(&header, start.data(), std::min(start.size(), sizeof header));
  if (!is_x86_64_program(header)) return refuse(identify(start));

  std::vector<elf::ProgramHeader> entries(header.phnum);
  if (!read_whole(*file, header.phoff, entries)) return refuse_cut_short(*file, "headers", Failure::not_executable);

  Elf program;
  program.file = std::move(file);
  program.path = std::move(path);
  program.is_position_independent = header.type == elf::FileType::shared;
  program.entry = header.entry;
  program.header_count = header.phnum;
  for (const elf::ProgramHeader& entry : entries) {
    if (entry.type == elf::SegmentType::load) {
      const auto segment = check_segment(entry);
      if (!segment) return tl::unexpected(segment.error());
      program.segments.push_back(*segment);
      if (std::has_single_bit(entry.align)) program.alignment = std::max(program.alignment, entry.align);
      if (header.phoff - entry.offset < entry.filesz)
        program.headers_address = entry.vaddr + header.phoff - entry.offset;
    } else if (entry.type == elf::SegmentType::interpreter && !program.interpreter) {
      const auto interpreter = read_interpreter_path(*program.file, entry);
      if (!interpreter) return tl::unexpected(interpreter.error());
      program.interpreter = *interpreter;
    } else if (entry.type == elf::SegmentType::gnu_stack) {
      program.has_executable_stack = (entry.flags & elf::executable) != 0;
    }
  }
  if (program.segments.empty()) return refuse("it has no segments to load");
  if (is_cut_short(program, header)) return refuse_cut_short(*program.file, "segments", Failure::io);
  return program;
}

}  // namespace

Result<Executable> read_executable(std::shared_ptr<emu::MemoryObject> file, std::string path) {
  const std::string start = read_start(*file);
  if (start.starts_with("#!")) return parse_script(start);
  return read_elf(std::move(file), std::move(path), start);
}

Result<Elf> read_interpreter(std::shared_ptr<emu::MemoryObject> file, std::string path) {
  const std::string start = read_start(*file);
  const Failure failure = start.size() < sizeof(elf::Header) ? Failure::io : Failure::bad_interpreter;
  return read_elf(std::move(file), std::move(path), start).map_error([&](const Error& error) {
    return Error{failure, error.message};
  });
}

std::string explain_missing_interpreter(const Executable& executable) {
  if (const Elf* const program = std::get_if<Elf>(&executable)) {
    const std::string interpreter = program->interpreter.value_or("");
    const bool is_musl = interpreter.find("musl") != std::string::npos;
    return fmt::format(
        "it is dynamically linked, and its interpreter {} is missing; pass --sysroot DIR, a folder with x86-64 "
        "libraries (such as {}), or link it with -static",
        interpreter,
        is_musl ? "Alpine's mini root filesystem, unpacked"
                : "/usr/x86_64-linux-gnu from Debian's libc6-amd64-cross package, or an exported container");
  }
  const std::string& interpreter = std::get<Script>(executable).interpreter;
  if (interpreter.ends_with('\r')) {
    return "it is a script with Windows line endings (CRLF), so its #! line names no interpreter; run dos2unix on it";
  }
  return fmt::format("its #! line names the interpreter {}, which is missing", interpreter);
}

std::optional<std::string> explain_missing_entry(const Elf& program) {
  const auto runs_entry = [&](const Segment& segment) {
    return segment.protection.execute && program.entry - segment.address < segment.memory_size;
  };
  if (!program.is_position_independent || program.interpreter) return std::nullopt;
  if (program.entry != 0 && std::ranges::any_of(program.segments, runs_entry)) return std::nullopt;
  return "it is a shared library, not a program: it has no entry point";
}

}  // namespace rex64::loader
