// What an ELF file says about its addresses: sections, symbols, source lines and the types of functions.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rex64/observer.hpp"

namespace rex64 {

namespace api::dwarf {
class CallFrames;
}

struct Segment {
  AddressRange range;
  std::uint64_t file_offset = 0;
  std::uint64_t file_size = 0;
  bool readable = false;
  bool writable = false;
  bool executable = false;
};

struct Section {
  std::string name;
  AddressRange range;
  bool executable = false;
};

struct Symbol {
  std::string name;  ///< Demangled, and without a version. A stub of the PLT is "puts@plt", and its slot "puts@got".
  std::string raw_name;  ///< As in the file, when that differs.
  AddressRange range;    ///< A label without a size reaches to the next symbol.
  bool is_function = false;
};

struct SourceLine {
  std::string path;
  std::uint32_t number = 0;
};

struct Prototype {
  enum class Type { unknown, nothing, signed_number, unsigned_number, character, pointer, string, floating, record };
  /// How a struct, union, class or complex number is passed and returned.
  struct Record {
    bool is_by_reference = false;  ///< C++ may not copy its bytes, so its address is passed.
    bool is_in_memory = false;
    bool returns_in_x87 = false;  ///< Though as an argument it is in memory.
    std::uint32_t general_registers = 0;
    std::uint32_t vector_registers = 0;
  };
  struct Value {
    Type type = Type::unknown;
    std::uint32_t size = 8;
    std::string name{};
    Record record{};
  };

  std::vector<Value> parameters;
  Value result{};
};

/// A parameter or local variable that keeps one place in its function's frame, as all do in unoptimised code.
struct StackVariable {
  Prototype::Value value;   ///< An array is a record.
  std::int64_t offset = 0;  ///< From the return address.
};

/// Where the code of a source line begins or goes on.
struct LineStart {
  std::uint64_t address = 0;
  std::uint32_t number = 0;
};

/// Addresses here are the file's own. Whatever is damaged or missing costs only its answers. Names are the file's
/// bytes, so escape them before printing.
class SymbolFile {
 public:
  explicit SymbolFile(std::vector<std::uint8_t> contents);
  ~SymbolFile();

  std::span<const std::uint8_t> contents() const;
  std::span<const std::uint8_t> contents_of(std::string_view section) const;  ///< Unpacked. Empty if missing.

  std::span<const Segment> segments() const;
  std::span<const Section> sections() const;  ///< Those that are loaded.
  std::span<const Symbol> symbols() const;    ///< By address, and the best name for each first.
  std::span<const Symbol> jump_slots()
      const;                ///< The slots of the GOT that can be bound lazily, by their functions' names.
  bool is_dynamic() const;  ///< It names an interpreter.
  bool is_stripped() const;

  const Section* section_at(std::uint64_t address) const;
  const Symbol* symbol_at(std::uint64_t address) const;
  /// These read DWARF 2 to 5.
  std::optional<SourceLine> line_at(std::uint64_t address) const;
  std::vector<LineStart> lines_of(std::string_view path) const;  ///< By address.
  std::optional<Prototype> prototype_at(std::uint64_t function) const;
  std::vector<StackVariable> variables_at(std::uint64_t function) const;

 private:
  friend class api::dwarf::CallFrames;
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// An ELF file whose code a process has mapped.
struct Module {
  std::string path;
  std::uint64_t bias = 0;  ///< From the file's addresses to the process's.
  AddressRange range;      ///< In the process.
  std::shared_ptr<const SymbolFile> file;
};

}  // namespace rex64
