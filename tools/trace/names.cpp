#include "names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace rex64::trace {
namespace {

constexpr u64 page_size = 4096;
constexpr std::size_t longest_symbol = Names::longest - 32;  // With room for an offset.

std::string shortened(std::string_view name) {
  const std::string text = printable(name.substr(0, longest_symbol));
  return text.size() < longest_symbol ? text : printable(text.substr(0, longest_symbol - 16)) + "...";
}

// How many letters must be added, dropped, replaced or swapped with a neighbour.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    const std::vector<std::size_t> two_above = std::exchange(above, row);
    row[0] = i;
    for (std::size_t k = 1; k <= to.size(); ++k) {
      row[k] = std::min({above[k] + 1, row[k - 1] + 1, above[k - 1] + (from[i - 1] != to[k - 1])});
      if (i > 1 && k > 1 && from[i - 1] == to[k - 2] && from[i - 2] == to[k - 1])
        row[k] = std::min(row[k], two_above[k - 2] + 1);
    }
  }
  return row.back();
}

// "int shop::twice<int>" gives "int shop::twice". Rust writes "keep::<u8>".
std::string without_template_arguments(std::string_view name) {
  std::string plain;
  int depth = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const char letter = name[i];
    const bool opens = letter == '<' && !plain.ends_with("operator") && !plain.ends_with("operator<");
    if (opens && plain.ends_with("::")) plain.resize(plain.size() - 2);
    if (!opens && depth == 0) plain += letter;
    depth += opens - (letter == '>' && depth > 0 && name[i - 1] != '-');
  }
  return plain;
}

// The name of a function template starts with its return type.
bool is_instance_of(const Symbol& symbol, const std::string& name) {
  if (!symbol.is_function || symbol.name.find('<') == std::string::npos) return false;
  const std::string instance = " " + without_parameters(symbol.name);
  return instance.ends_with(" " + name) || without_template_arguments(instance).ends_with(" " + name);
}

// The compiler makes copies such as "f.constprop.0", and numbers static variables as "count.0".
bool answers_to(const Symbol& symbol, const std::string& name) {
  const std::string_view own = symbol.name;
  if (own == name || symbol.raw_name == name) return true;
  if (!symbol.raw_name.empty()) return without_parameters(own) == name || is_instance_of(symbol, name);
  return own.starts_with(name) && own[name.size()] == '.' && own.find(".cold") == std::string_view::npos;
}

}  // namespace

std::string Names::Line::brief() const { return fmt::format("{}:{}", printable(file_name(path)), number); }

bool Names::refresh() {
  ++epoch_;
  stack_ = {};
  modules_ = machine_.modules();
  std::string layout;
  for (const Module& module : modules_)
    layout += fmt::format("{}@{:x}:{};", module.path, module.bias, module.file->symbols().size());
  const u64 version = u64{std::hash<std::string>{}(layout)} | 1;
  return std::exchange(version_, version) != version;
}

bool Names::note_mapping(const PageEvent& change) {
  ++epoch_;
  stack_ = {};
  if (change.kind != PageEvent::Kind::unmapped) return change.mapping.executable && !change.mapping.name.empty();
  return std::ranges::any_of(modules_, [&](const Module& module) { return module.range.overlaps(change.range); });
}

const Module* Names::module_at(u64 address) const {
  const auto found =
      std::ranges::find_if(modules_, [address](const Module& module) { return module.range.contains(address); });
  return found == modules_.end() ? nullptr : &*found;
}

std::string Names::program() const { return modules_.empty() ? "the program" : printable(modules_.front().path); }

bool Names::is_stripped() const { return modules_.empty() || modules_.front().file->is_stripped(); }

std::string Names::symbolic(u64 address) const {
  const Module* const module = module_at(address);
  const Symbol* const symbol = module ? module->file->symbol_at(address - module->bias) : nullptr;
  if (!symbol) return "";
  const u64 offset = address - module->bias - symbol->range.start;
  return shortened(symbol->name) + (offset == 0 ? "" : "+" + std::to_string(offset));
}

std::string Names::of_code(u64 address) const {
  if (std::string name = symbolic(address); !name.empty()) return name;
  const Module* const module = module_at(address);
  if (!module || module->bias == 0) return fmt::format("{:#x}", address);
  return fmt::format("{}+{:#x}", shortened(file_name(module->path)), address - module->bias);
}

std::string Names::with_line(u64 address, u64 line_address) const {
  const auto line = line_at(line_address);
  return of_code(address) + (line ? " (" + line->brief() + ")" : "");
}

std::string Names::area_of(u64 address, u64 rsp) const {
  const auto mapping = machine_.mapping_at(address);
  if (!mapping) return "unmapped";
  if (mapping->name.starts_with('[')) return shortened(mapping->name.substr(1, mapping->name.size() - 2));
  if (const Module* const module = module_at(address)) {
    const Section* const section = module->file->section_at(address - module->bias);
    return shortened(section && module == modules_.data() ? section->name : file_name(module->path));
  }
  if (!mapping->name.empty()) return shortened(file_name(mapping->name));
  return AddressRange{mapping->start, mapping->end + 1}.contains(rsp) ? "stack" : "anonymous";
}

std::string Names::contents_of_page(u64 page, u64 rsp) const {
  const Module* const module = module_at(page);
  std::string sections;
  if (module && module == modules_.data()) sections = sections_in(*module, {page, page + page_size});
  return sections.empty() ? area_of(page, rsp) : sections;
}

const Names::Data& Names::look_up_data(u64 address, u64 rsp, CachedData& cached) {
  Data data{symbolic(address)};
  data.is_exact = !data.name.empty();
  if (!data.is_exact) data.name = area_of(address, rsp);
  if (data.name == stack_data_.name && !data.is_exact) {
    const Mapping mapping = machine_.mapping_at(address).value_or(Mapping{});
    stack_ = {mapping.start, mapping.end};
    return stack_data_;
  }
  cached = {address, epoch_, std::move(data)};
  return cached.data;
}

std::function<std::string(u64)> Names::for_operands() const {
  return [this](u64 address) {
    const Module* const module = module_at(address);
    const Section* const section = module ? module->file->section_at(address - module->bias) : nullptr;
    std::string name = section && section->executable ? of_code(address) : symbolic(address);
    if (!name.empty() || !section || module != modules_.data()) return name;
    return fmt::format("{}+{}", shortened(section->name), address - module->bias - section->range.start);
  };
}

std::string_view Names::function_starting_at(u64 address) const {
  const Module* const module = module_at(address);
  const Symbol* const symbol = module ? module->file->symbol_at(address - module->bias) : nullptr;
  return symbol && symbol->is_function && symbol->range.start + module->bias == address ? std::string_view(symbol->name)
                                                                                        : "";
}

std::optional<Names::Line> Names::line_at(u64 address) const {
  const Module* const module = module_at(address);
  const auto line = module ? module->file->line_at(address - module->bias) : std::nullopt;
  return line ? std::optional(Line{line->path, line->number}) : std::nullopt;
}

std::optional<Prototype> Names::prototype_at(u64 function) const {
  const Module* const module = module_at(function);
  return module ? module->file->prototype_at(function - module->bias) : std::nullopt;
}

std::optional<AddressRange> Names::symbol_around(u64 address) const {
  const Module* const module = module_at(address);
  const Symbol* const symbol = module ? module->file->symbol_at(address - module->bias) : nullptr;
  if (!symbol) return std::nullopt;
  return AddressRange{symbol->range.start + module->bias, symbol->range.end + module->bias};
}

std::vector<AddressRange> Names::find(const std::string& name) const {
  std::vector<AddressRange> ranges;
  for (const Module& module : modules_) {
    if (file_name(module.path) == name) ranges.push_back({module.bias, module.bias});  // As of_code() counts.
    for (const Symbol& symbol : module.file->symbols()) {
      if (answers_to(symbol, name))
        ranges.push_back({symbol.range.start + module.bias, symbol.range.end + module.bias});
    }
  }
  return ranges;
}

std::vector<std::string> Names::suggest(const std::string& name) const {
  constexpr std::size_t most = 3;
  const std::size_t furthest = std::min<std::size_t>(name.size() / 2, 3);
  std::vector<std::tuple<std::size_t, bool, std::string>> near;
  for (const Module& module : modules_) {
    for (const Symbol& symbol : module.file->symbols()) {
      const std::string other = without_parameters(symbol.name);
      if (other.find('@') != std::string::npos) continue;
      const bool is_part = name.size() >= 4 && other.find(name) != std::string::npos;
      std::size_t distance = other.size() > name.size() + furthest ? furthest + 1 : edit_distance(name, other);
      if (without_template_arguments(other).ends_with("::" + name)) distance = 0;
      const bool is_elsewhere = &module != modules_.data() || !module.file->line_at(symbol.range.start);
      if (distance <= furthest || is_part) near.emplace_back(distance, is_elsewhere, shortened(other));
    }
  }
  std::ranges::sort(near);
  std::vector<std::string> names;
  for (const auto& [distance, is_elsewhere, other] : near) {
    if (distance > std::get<0>(near.front()) || names.size() == most) break;
    if (std::ranges::count(names, other) == 0) names.push_back(other);
  }
  return names;
}

std::string sections_in(const Module& module, AddressRange range) {
  std::string names;
  for (const Section& section : module.file->sections()) {
    if (!range.overlaps({section.range.start + module.bias, section.range.end + module.bias})) continue;
    names += (names.empty() ? "" : " ") + shortened(section.name);
  }
  return names;
}

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string without_parameters(std::string_view name) {
  const std::size_t close = name.rfind(')');
  if (close == std::string_view::npos) return std::string(name);
  const std::size_t suffix = std::min(name.find_first_of("@+", close), name.size());
  int depth = 0;
  for (std::size_t i = close + 1; i-- > 0;) {
    depth += (name[i] == ')') - (name[i] == '(');
    if (depth == 0)
      return name.substr(close).find_first_of(":>") != std::string_view::npos
                 ? std::string(name)
                 : std::string(name.substr(0, i)).append(name.substr(suffix));
  }
  return std::string(name);
}

std::optional<Instruction> instruction_at(const Machine& machine, u64 address, Syntax syntax,
                                          const std::function<std::string(u64)>& namer) {
  std::array<u8, 15> bytes{};
  const std::size_t size = machine.read_memory(address, std::as_writable_bytes(std::span(bytes)));
  return disassemble(std::span(bytes).first(size), address, syntax, namer);
}

u64 read_word(const Machine& machine, u64 address) {
  u64 word = 0;
  machine.read_memory(address, std::as_writable_bytes(std::span(&word, 1)));
  return word;
}

std::optional<std::string> read_string(const Machine& machine, u64 address, std::size_t most) {
  std::string text(most, '\0');
  text.resize(machine.read_memory(address, std::as_writable_bytes(std::span(text))));
  if (text.empty()) return std::nullopt;
  return text.substr(0, text.find('\0'));
}

std::string quote(std::string_view text, std::size_t most, char mark) {
  std::string escaped;
  for (const char letter : text.substr(0, most)) {
    if (letter == '\n' || letter == '\t' || letter == mark || letter == '\\') escaped += '\\';
    escaped += letter == '\n' ? 'n' : letter == '\t' ? 't' : letter;
  }
  return mark + printable(escaped) + mark + (text.size() > most ? "..." : "");
}

}  // namespace rex64::trace
