// Reads and checks what a file asks of execve. Nothing is mapped yet, so a refusal leaves the caller as it was.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "emu/memory/memory_object.hpp"
#include "loader/error.hpp"

namespace rex64::loader {

// A PT_LOAD entry.
struct Segment {
  u64 address = 0;
  u64 memory_size = 0;
  u64 file_offset = 0;
  u64 file_size = 0;
  emu::Protection protection{};
};

// An x86-64 ELF program. Its addresses are the file's own: a position-independent one moves when it is loaded.
struct Elf {
  std::shared_ptr<emu::MemoryObject> file;
  std::string path;  // Names the file's regions.
  bool is_position_independent = false;
  u64 alignment = emu::page_size;
  u64 entry = 0;
  u64 headers_address = 0;
  u16 header_count = 0;
  std::vector<Segment> segments;           // In the file's order; never empty.
  std::optional<std::string> interpreter;  // PT_INTERP. The caller opens it and passes it to read_interpreter().
  bool has_executable_stack = false;
};

// A file that starts with "#!". The caller runs: interpreter [argument] script-path original-arguments-but-the-first...
struct Script {
  std::string interpreter;
  std::optional<std::string> argument;
};

using Executable = std::variant<Elf, Script>;

Result<Executable> read_executable(std::shared_ptr<emu::MemoryObject> file, std::string path);
Result<Elf> read_interpreter(std::shared_ptr<emu::MemoryObject> file, std::string path);

// What to tell a person when an interpreter, of either kind, does not exist.
std::string explain_missing_interpreter(const Executable& executable);

// Linux starts a shared library that has no entry point, and it crashes at once. A person is better told why.
std::optional<std::string> explain_missing_entry(const Elf& program);

}  // namespace rex64::loader
