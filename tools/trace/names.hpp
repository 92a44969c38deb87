// Names for the addresses of the process that is running.
#pragma once

#include <functional>
#include <optional>

#include "output.hpp"
#include "rex64/machine.hpp"

namespace rex64::trace {

// The names that it makes are printable.
class Names {
 public:
  static constexpr std::size_t longest = 256;  // Of a name for data.

  struct Data {
    std::string name;       // Such as "counter+4", "stack" or ".rodata".
    bool is_exact = false;  // It tells the address, and not only the area.
  };
  struct Line {
    std::string path;
    u32 number;

    std::string brief() const;  // "hello.c:9"
  };

  explicit Names(const Machine& machine) : machine_(machine) {}

  // Call this when another process or program is running. True when the names have changed.
  bool refresh();
  // Call this for each change of the mappings. True when refresh() is due.
  bool note_mapping(const PageEvent& change);
  // Equal for processes that have the same files at the same addresses.
  u64 version() const { return version_; }

  const std::vector<Module>& modules() const { return modules_; }  // The program comes first.
  const Module* module_at(u64 address) const;
  std::string program() const;
  bool is_stripped() const;

  // "main+4", or else "libc.so.6+0x2724a", or else the number.
  std::string of_code(u64 address) const;
  // "main+4 (hello.c:9)", with the line of `line_address` if that is known.
  std::string with_line(u64 address, u64 line_address) const;
  // The reference holds until the next call.
  const Data& of_data(u64 address, u64 rsp) {
    if (stack_.contains(address)) return stack_data_;
    CachedData& cached = data_[(address ^ address >> 12) % cached_data_count];
    return cached.address == address && cached.epoch == epoch_ ? cached.data : look_up_data(address, rsp, cached);
  }
  // The program's sections on the page, or else what its mapping is.
  std::string contents_of_page(u64 page, u64 rsp) const;
  std::function<std::string(u64)> for_operands() const;
  std::string_view function_starting_at(u64 address) const;
  std::optional<Line> line_at(u64 address) const;
  std::optional<Prototype> prototype_at(u64 function) const;
  std::optional<AddressRange> symbol_around(u64 address) const;

  std::vector<AddressRange> find(const std::string& name) const;
  std::vector<std::string> suggest(const std::string& name) const;

 private:
  static constexpr std::size_t cached_data_count = 1 << 12;

  struct CachedData {
    u64 address = 0;
    u64 epoch = 0;
    Data data;
  };

  std::string symbolic(u64 address) const;
  std::string area_of(u64 address, u64 rsp) const;
  const Data& look_up_data(u64 address, u64 rsp, CachedData& cached);

  const Machine& machine_;
  std::vector<Module> modules_;
  u64 version_ = 0;
  u64 epoch_ = 1;  // Changes with any mapping.
  AddressRange stack_;
  const Data stack_data_{"stack"};
  std::vector<CachedData> data_ = std::vector<CachedData>(cached_data_count);
};

// Their names, with spaces between.
std::string sections_in(const Module& module, AddressRange range);
std::string_view file_name(std::string_view path);
// "f" for the C++ function "f(int)".
std::string without_parameters(std::string_view name);
std::optional<Instruction> instruction_at(const Machine& machine, u64 address, Syntax syntax = Syntax::att,
                                          const std::function<std::string(u64)>& namer = {});
constexpr u64 word_size = 8;
// Zero where nothing is mapped.
u64 read_word(const Machine& machine, u64 address);
// Up to its zero byte or `most` bytes, whichever comes first. Empty where nothing is mapped.
std::optional<std::string> read_string(const Machine& machine, u64 address, std::size_t most);
// As C writes it, cut after `most` bytes.
std::string quote(std::string_view text, std::size_t most, char mark = '"');

}  // namespace rex64::trace
