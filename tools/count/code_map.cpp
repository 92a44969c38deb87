#include "code_map.hpp"

#include <fmt/core.h>

#include "own_code.hpp"

namespace rex64::count {
namespace {

constexpr u32 no_file = 0;
constexpr u64 no_end = ~u64{0};

trace::Settings choosing(const std::vector<std::string>& functions) {
  trace::Settings settings;
  settings.functions = functions;
  return settings;
}

const Symbol* first_after(const SymbolFile& file, u64 address) {
  const std::span symbols = file.symbols();
  const auto after = std::ranges::upper_bound(symbols, address, {}, [](const Symbol& s) { return s.range.start; });
  return after == symbols.end() ? nullptr : &*after;
}

}  // namespace

CodeMap::CodeMap(const Machine& machine, const std::vector<std::string>& chosen)
    : machine_(machine), chosen_(choosing(chosen)), names_(machine), files_{{"[no file]"}}, functions_(1) {}

const std::vector<CodeMap::Mapped>& CodeMap::modules() {
  const auto [known, is_new] = modules_.try_emplace(pid_);
  if (is_new) {
    for (const Module& module : machine_.modules())
      known->second.push_back({module.range, module.bias, file_of(module)});
    if (!chosen_.functions.empty() && names_.refresh()) filter_.update(names_);
  }
  return known->second;
}

void CodeMap::note_mapping(const PageEvent& change) {
  const auto known = modules_.find(change.at.pid);
  if (known == modules_.end()) return;
  const auto is_changed = [&](const Mapped& module) { return module.range.overlaps(change.range); };
  if ((change.mapping.executable && !change.mapping.name.empty()) || std::ranges::any_of(known->second, is_changed))
    modules_.erase(known);
}

// A program that is started again and again may be read anew each time.
u32 CodeMap::file_of(const Module& module) {
  const std::string_view name = trace::file_name(module.path);
  const auto known = std::ranges::find_if(files_, [&](const File& file) {
    return file.symbols && file.name == name &&
           (file.symbols == module.file || std::ranges::equal(file.symbols->contents(), module.file->contents()));
  });
  if (known != files_.end()) return known - files_.begin();
  files_.push_back({std::string(name), module.file, !module.file->contents_of(".debug_line").empty()});
  return files_.size() - 1;
}

std::string CodeMap::program() { return files_[modules().empty() ? no_file : modules().front().file].name; }

// Labels in assembly belong to the function before them, and "f.cold", where the compiler puts what is unlikely, to f.
const Symbol* CodeMap::owner_of(File& file, const Symbol& symbol) {
  constexpr int most_labels = 1000;
  const Symbol* owner = &symbol;
  for (int i = 0; owner && !owner->is_function && i < most_labels; ++i)
    owner = file.symbols->symbol_at(owner->range.start - 1);
  if (!owner || !owner->is_function) return nullptr;

  const auto raw_name = [](const Symbol& of) -> std::string_view {
    return of.raw_name.empty() ? of.name : of.raw_name;
  };
  const std::size_t suffix = raw_name(*owner).find(".cold");
  if (suffix == std::string_view::npos) return owner;
  if (file.functions_by_name.empty()) {
    for (const Symbol& other : file.symbols->symbols()) {
      const auto [named, is_unique] = file.functions_by_name.try_emplace(raw_name(other), &other);
      if (!is_unique && named->second && named->second->range.start != other.range.start) named->second = nullptr;
    }
  }
  const auto whole = file.functions_by_name.find(raw_name(*owner).substr(0, suffix));
  if (whole == file.functions_by_name.end() || !whole->second) return owner;
  return file.symbols->symbol_at(whole->second->range.start);
}

Place CodeMap::place_at(u64 address) {
  PlaceKey key{no_file, 0, Profile::nobody};
  u64 end = no_end;
  for (const auto& [range, bias, number] : modules()) {
    if (range.start > address) end = std::min(end, range.start);
    if (!range.contains(address)) continue;
    File& file = files_[number];
    const Symbol* const symbol = file.symbols->symbol_at(address - bias);
    const Symbol* const next = symbol ? nullptr : first_after(*file.symbols, address - bias);
    const Symbol* const owner = symbol ? owner_of(file, *symbol) : nullptr;
    key = {number, bias, owner ? find_function(number, bias, owner->range.start, owner) : Profile::nobody};
    end = std::min(range.end, symbol ? symbol->range.end + bias : next ? next->range.start + bias : no_end);
    break;
  }
  const auto [known, is_new] = place_numbers_.try_emplace(key, places_.size());
  if (is_new) places_.push_back(key);
  return {known->second, end};
}

u32 CodeMap::function_at(u32 place, u64 address) {
  const auto [file, bias, function] = places_[place];
  const Symbol* const symbol = file == no_file ? nullptr : files_[file].symbols->symbol_at(address - bias);
  const bool is_label = symbol && !symbol->is_function && symbol->range.start == address - bias;
  if (function != Profile::nobody && !is_label) return function;
  return find_function(file, bias, address - bias, is_label ? symbol : nullptr);
}

u32 CodeMap::find_function(u32 file, u64 bias, u64 start, const Symbol* symbol) {
  const auto [known, is_new] = functions_by_start_.try_emplace({file, start}, functions_.size());
  if (!is_new) return known->second;
  Function function{.name = symbol            ? symbol->name
                            : file == no_file ? fmt::format("{:#x}", start)
                                              : fmt::format("{}+{:#x}", files_[file].name, start),
                    .file = file,
                    .start = start};
  function.is_stub = function.name.ends_with("@plt");
  if (!chosen_.functions.empty()) {
    if (names_.refresh()) filter_.update(names_);
    function.is_chosen = std::ranges::count(filter_.current().functions, start + bias) > 0;
  }
  functions_.push_back(std::move(function));
  return known->second;
}

Profile::Source CodeMap::source_in(const File& file, u64 address) {
  const auto line = file.has_lines ? file.symbols->line_at(address) : std::nullopt;
  return line ? Profile::Source{line->path, line->number} : Profile::Source{};
}

Profile::Source CodeMap::source_at(u32 place, u64 address) const {
  return source_in(files_[places_[place].file], address - places_[place].bias);
}

Profile::Function CodeMap::describe(u32 function) const {
  const File& file = files_[functions_[function].file];
  return {functions_[function].name, file.name, source_in(file, functions_[function].start)};
}

void CodeMap::check_names_at_start() {
  if (chosen_.functions.empty() || modules().empty()) return;
  if (!names_.modules().front().file->is_dynamic() && !trace::can_load_code(names_)) check_names_at_end();
}

void CodeMap::check_names_at_end() const {
  if (const std::string complaint = filter_.complaint(names_); !complaint.empty())
    throw Error(Error::Kind::other, complaint);
}

}  // namespace rex64::count
