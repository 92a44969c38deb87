// The parts of DWARF that its tables share: units, and values in their many forms.
#pragma once

#include <map>
#include <vector>

#include "api/debug_info/reader.hpp"
#include "rex64/symbols.hpp"

namespace rex64::api::dwarf {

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
  };

  void read_unit(Reader& reader);
  const Abbreviations& abbreviations_at(u64 offset);
  Entry entry_at(u64 offset) const;
  Entry with_origins(Entry entry) const;
  Entry underlying_type(Value type) const;
  Prototype::Value value_of(const Entry& entry) const;
  u64 size_of(Entry type) const;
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
