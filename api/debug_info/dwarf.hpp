// The parts of DWARF that its tables share: units, and values in their many forms.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "api/debug_info/reader.hpp"
#include "rex64/symbols.hpp"

namespace rex64::api::dwarf {

namespace tag {
constexpr u64 array = 0x01, class_type = 0x02, enumeration = 0x04, parameter = 0x05, member = 0x0d, pointer = 0x0f,
              reference = 0x10, structure = 0x13, type_name = 0x16, union_type = 0x17, inheritance = 0x1c,
              subrange = 0x21, base_type = 0x24, constant = 0x26, subprogram = 0x2e, variable = 0x34,
              volatile_type = 0x35, restricted = 0x37, rvalue_reference = 0x42, atomic = 0x47;
}
namespace encoded {
constexpr u64 complex = 3, floating = 4, signed_number = 5, signed_char = 6;
}

struct Sections {
  Bytes info, abbrev, line, str, line_str, str_offsets, addr;
};

// What the size and meaning of a value depend on.
struct Encoding {
  u16 version = 0;
  u8 offset_size = 4;
  u8 address_size = 8;
  u64 start = 0;  // Of the unit, in its section.
  u64 end = 0;
  u64 str_offsets_base = 0;
  u64 addr_base = 0;
};

// Reads the length and version that every unit starts with.
Encoding read_unit_start(Reader& reader);

struct Value {
  enum class Kind { absent, number, reference, text, in_str, in_line_str, string_index, address_index, expression };

  Kind kind = Kind::absent;
  u64 number = 0;           // A reference is an offset in .debug_info.
  std::string_view text{};  // Or an expression's bytes.

  explicit operator bool() const { return kind != Kind::absent; }
  std::string_view string(const Sections& sections, const Encoding& encoding) const;
  u64 address(const Sections& sections, const Encoding& encoding) const;
};

Value read_value(Reader& reader, u64 form, const Encoding& encoding);

// The entries of .debug_info, as far as they tell the types and variables of functions, and where compilers ran.
class Info {
 public:
  explicit Info(const Sections& sections);

  // For the line table at this offset.
  std::string_view compilation_folder(u64 line_table) const;
  std::optional<Prototype> prototype_at(u64 function);
  std::vector<StackVariable> variables_at(u64 function);

 private:
  static constexpr int longest_chain = 32;  // Of entries that refer to others.

  class Classifier;
  struct Abbreviation {
    struct Attribute {
      u64 name;
      u64 form;
      u64 constant;
    };
    u64 tag = 0;
    bool has_children = false;
    std::vector<Attribute> attributes;
  };
  using Abbreviations = std::map<u64, Abbreviation>;
  struct Unit {
    Encoding encoding;
    const Abbreviations* abbreviations;
    u64 first_entry;
    u64 language = 0;
  };
  struct Entry {
    u64 tag = 0;  // Zero ends a list of children.
    bool has_children = false;
    u64 next = 0;
    const Unit* unit = nullptr;
    Value name{}, type{}, origin{}, low_pc{}, byte_size{}, encoding{};
    Value location{}, frame_base{}, upper_bound{}, count{};
    Value language{}, stmt_list{}, comp_dir{}, str_offsets_base{}, addr_base{};
    Value member_offset{}, bit_offset{}, bit_size{}, calling_convention{}, defaulted{};
    Value is_declaration{}, is_artificial{}, is_deleted{};
  };

  void read_unit(Reader& reader);
  const Abbreviations& abbreviations_at(u64 offset);
  Entry entry_at(u64 offset) const;
  void for_each_descendant(Entry entry, const std::function<void(const Entry&, int depth)>& visit) const;
  Entry with_origins(Entry entry) const;
  Entry underlying_type(Value type) const;
  Prototype::Value value_of(const Entry& entry) const;
  u64 size_of(Entry type) const;
  Prototype::Value passed_value_of(const Entry& entry) const;  // Of a parameter, or a function's result.
  void index_functions();
  std::optional<Entry> function_at(u64 address);

  Sections sections_;
  std::map<u64, Abbreviations> abbreviations_;
  u64 abbreviation_bytes_ = 0;
  std::map<u64, Unit> units_;  // By their ends.
  std::map<u64, std::string_view> folders_;
  std::optional<std::map<u64, u64>> functions_;  // From address to entry.
};

class Lines {
 public:
  Lines(const Sections& sections, const Info& info);
  std::optional<SourceLine> at(u64 address) const;
  std::vector<LineStart> of(std::string_view path) const;

 private:
  struct File {
    std::string_view compilation_folder, folder, name;

    std::string path() const;
  };
  struct Row {
    u64 address;
    u32 file;
    u32 line;  // Zero where no line begins, as at the end of a sequence.
  };
  struct Header;

  Header read_header(Reader& reader, const Encoding& encoding, const Sections& sections, const Info& info);
  void run_program(Reader& reader, const Header& header);

  std::vector<File> files_;
  std::vector<Row> rows_;
};

}  // namespace rex64::api::dwarf
