// Tells which function, and which source line, an address of any process belongs to.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "filter.hpp"
#include "profile.hpp"

namespace rex64::count {

// A place is a function's code at one address, or all the code of a file that no symbol covers. In the latter,
// each address that is called starts a function.
class CodeMap {
 public:
  struct Function {
    std::string name;
    u32 file = 0;
    u64 start = 0;  // In its file.
    bool is_stub = false;
    bool is_chosen = false;  // By --function.
  };

  CodeMap(const Machine& machine, const std::vector<std::string>& chosen);

  // The next three concern this process, which must be the machine's current one.
  void turn_to(int pid) { pid_ = pid; }
  Place place_at(u64 address);
  // The function that a thread is in when it comes to the address.
  u32 function_at(u32 place, u64 address);
  std::string program();

  void forget_mappings(int pid) { modules_.erase(pid); }
  void note_mapping(const PageEvent& change);

  const std::vector<Function>& functions() const { return functions_; }
  bool starts_at(u32 function, u32 place, u64 address) const {
    return functions_[function].start + places_[place].bias == address;
  }
  u32 function_of(u32 place) const { return places_[place].function; }
  bool has_lines(u32 place) const { return files_[places_[place].file].has_lines; }
  Profile::Source source_at(u32 place, u64 address) const;
  Profile::Function describe(u32 function) const;

  // Each throws Error if a chosen function does not exist. The first does so only if it cannot turn up later.
  void check_names_at_start();
  void check_names_at_end() const;

 private:
  struct File {
    std::string name;
    std::shared_ptr<const SymbolFile> symbols{};  // Null for code that comes from no file.
    bool has_lines = false;
    std::map<std::string_view, const Symbol*> functions_by_name{};  // Filled when it is first needed.
  };
  struct Mapped {
    AddressRange range;
    u64 bias;
    u32 file;
  };
  struct PlaceKey {
    u32 file;
    u64 bias;
    u32 function;
    auto operator<=>(const PlaceKey&) const = default;
  };

  const std::vector<Mapped>& modules();
  u32 file_of(const Module& module);
  const Symbol* owner_of(File& file, const Symbol& symbol);
  u32 find_function(u32 file, u64 bias, u64 start, const Symbol* symbol);
  static Profile::Source source_in(const File& file, u64 address);

  const Machine& machine_;
  trace::Settings chosen_;
  trace::Names names_;
  trace::Filter filter_{chosen_};
  int pid_ = 0;
  std::map<int, std::vector<Mapped>> modules_;  // By process.
  std::deque<File> files_;
  std::vector<Function> functions_;
  std::map<std::pair<u32, u64>, u32> functions_by_start_;
  std::vector<PlaceKey> places_;
  std::map<PlaceKey, u32> place_numbers_;
};

}  // namespace rex64::count
