// What the process looks like before its first instruction.
#include <fmt/format.h>

#include "filter.hpp"
#include "kernel_views.hpp"
#include "loader_view.hpp"
#include "part.hpp"

namespace rex64::inspect {
namespace {

using trace::Names;
using trace::permissions_of;

constexpr u64 page_size = 4096;

std::string amount(u64 bytes) {
  constexpr const char* units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1 << 20; bytes >>= 10) ++unit;
  return fmt::format("{:.4g} {}", static_cast<double>(bytes) / 1024, units[unit]);
}

std::string contents_of(const Mapping& mapping, const Names& names) {
  if (mapping.name == "[stack]") return "arguments and environment; grows down";
  if (mapping.name == "[vdso]") return "the kernel's code for reading clocks";
  const Module* const module = names.module_at(mapping.start);
  return module ? trace::sections_in(*module, {mapping.start, mapping.end}) : "";
}

// Breaks the words into the lines of a box.
void add_wrapped(std::string& text, std::string_view words) {
  constexpr std::size_t width = 60;
  while (!words.empty()) {
    const std::size_t end = words.size() <= width ? words.size() : std::min(words.rfind(' ', width), width);
    text += fmt::format("{:21}| {:{}} |\n", "", words.substr(0, end), width);
    words.remove_prefix(std::min(words.find_first_not_of(' ', end), words.size()));
  }
}

class Translation {
 public:
  Translation(const Machine& machine, const Names& names, u64 address)
      : address_(address), part_{fmt::format("Address {:#x}\n", address), {{"address", hex(address)}}} {
    const bool is_canonical = (address + (u64{1} << 47)) >> 48 == 0;
    const auto mapping = machine.mapping_at(address);
    part_.fields.insert(part_.fields.end(), {{"canonical", is_canonical}, {"mapped", mapping.has_value()}});
    if (is_canonical) add_indexes();
    if (!mapping) {
      say("mapping", is_canonical ? "none, so an access faults" : "none: bits 48 to 63 must equal bit 47");
      const Module& program = names.modules().front();
      if (program.range.contains(address + program.bias)) {
        say("hint", fmt::format("the file's own address {:#x} is loaded at {:#x}", address, address + program.bias));
      }
      return;
    }
    add("mapping", fmt::format("{:#x}-{:#x} {}", mapping->start, mapping->end, printable(mapping->name)));
    add("permissions", permissions_of(*mapping));
    const bool is_present = machine.is_page_present(address);
    part_.fields.push_back({"present", is_present});
    say("present", is_present ? "yes" : "not yet: the first touch will bring the page in");
    if (const Module* const module = names.module_at(address)) add_origin(*module);
    if (const auto line = names.line_at(address)) add("line", line->brief());

    std::array<trace::u8, 8> bytes{};
    const std::size_t size = machine.read_memory(address, std::as_writable_bytes(std::span(bytes)));
    add("bytes", fmt::format("{:02x}", fmt::join(std::span(bytes).first(size), " ")));
  }

  const Part& part() const { return part_; }

 private:
  void say(std::string_view label, std::string_view text) { part_.text += fmt::format("  {:13}{}\n", label, text); }
  void add(std::string_view key, const std::string& value) {
    say(key, value);
    part_.fields.push_back({key, value});
  }

  void add_indexes() {
    constexpr std::string_view levels[] = {"pml4", "pdpt", "pd", "pt"};
    std::string labels;
    std::string bits;
    int shift = 48;
    for (const std::string_view level : levels) {
      const u64 index = address_ >> (shift -= 9) & 0x1ff;
      part_.fields.push_back({level, static_cast<i64>(index)});
      labels += fmt::format("{:10}", fmt::format("{} {}", level, index));
      bits += fmt::format("{:09b} ", index);
    }
    say("bits", fmt::format("{}{:012b}", bits, address_ % page_size));
    say("indexes", labels + "offset");
    add("page", hex(address_ - address_ % page_size));
    add("page_offset", hex(address_ % page_size));
  }

  void add_origin(const Module& module) {
    const u64 own = address_ - module.bias;
    if (const Section* const section = module.file->section_at(own)) add("section", printable(section->name));
    if (const Symbol* const symbol = module.file->symbol_at(own)) {
      add("symbol",
          printable(symbol->name) + (own == symbol->range.start ? "" : fmt::format("+{}", own - symbol->range.start)));
    }
    const auto segments = module.file->segments();
    const auto segment =
        std::ranges::find_if(segments, [own](const Segment& each) { return each.range.contains(own); });
    if (segment == segments.end()) return;
    const u64 offset = own - segment->range.start;
    if (offset >= segment->file_size) return say("file_offset", "none: it starts as zeroes");
    add("file_offset", hex(segment->file_offset + offset));
  }

  u64 address_;
  Part part_;
};

}  // namespace

Part describe_map(const Machine& machine, const Names& names) {
  const std::vector<Mapping> mappings = machine.mappings();
  std::string text = "Address space, highest first\n";
  const auto add_border = [&text](u64 address) { text += fmt::format("  {:#18x} +{:-<62}+\n", address, ""); };
  std::vector<Fields> rows(mappings.size());
  for (std::size_t i = mappings.size(); i-- > 0;) {
    const Mapping& mapping = mappings[i];
    const std::string name = printable(mapping.name);
    const std::string contents = contents_of(mapping, names);
    const bool is_highest = i + 1 == mappings.size();
    const u64 gap = is_highest ? 0 : mappings[i + 1].start - mapping.end;
    if (gap != 0) text += fmt::format("{:21}:   {} unmapped\n", "", amount(gap));
    if (gap != 0 || is_highest) add_border(mapping.end);
    add_wrapped(text, fmt::format("{}  {}  {}", permissions_of(mapping), amount(mapping.end - mapping.start),
                                  name.empty() ? "zeroes" : trace::file_name(name)));
    add_wrapped(text, contents);
    add_border(mapping.start);
    rows[i] = {{"start", hex(mapping.start)},
               {"end", hex(mapping.end)},
               {"permissions", permissions_of(mapping)},
               {"name", name},
               {"contents", contents}};
  }
  return {text, {{"map", std::move(rows)}}};
}

Part describe_stack(const Machine& machine, const Names& names) {
  const trace::Event stack = trace::describe_first_stack(machine, names, {});
  std::string text = "Initial stack, from rsp upwards";
  for (const char letter : stack.text.substr(stack.text.find('\n')))
    text.append(1, letter).append(letter == '\n' ? 2 : 0, ' ');
  return {text + '\n', {{"stack", stack.fields[0].value}}};
}

Part describe_places(const Machine& machine, const Names& names, const std::vector<std::string>& places) {
  std::string text;
  std::vector<Fields> rows;
  for (const std::string& place : places) {
    for (const u64 address : trace::addresses_of(place, names)) {
      const Translation translation(machine, names, address);
      text.append(text.empty() ? "" : "\n").append(translation.part().text);
      rows.push_back(translation.part().fields);
    }
  }
  return {text, {{"addresses", std::move(rows)}}};
}

}  // namespace rex64::inspect
