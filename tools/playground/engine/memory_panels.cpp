// The map of pages, and bytes.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "kernel_views.hpp"
#include "panels.hpp"

namespace rex64::playground {
namespace {

constexpr std::size_t most_mappings = 200;
constexpr u64 most_cells = 160;  // Of one mapping. A larger one has several pages to a cell.

char letter_of(const Spaces::Touch* touch) {
  return !touch ? '.' : touch->instruction == 0 ? 'k' : "rwx"[static_cast<int>(touch->access)];
}

// The few sections that a student knows, out of the dozens that a linker makes.
std::string name_of(const Scene& scene, const Mapping& mapping) {
  constexpr std::string_view well_known[] = {".text", ".rodata", ".got", ".data", ".bss"};
  const Module* const module = scene.names.module_at(mapping.start);
  if (!module || mapping.name.starts_with('[')) return scene.names.contents_of_page(mapping.start, scene.registers.rsp);
  std::vector<std::string> parts;
  if (module != scene.names.modules().data()) parts.push_back(printable(trace::file_name(module->path)));
  for (const Section& section : module->file->sections()) {
    const AddressRange range{section.range.start + module->bias, section.range.end + module->bias};
    if (range.overlaps({mapping.start, mapping.end}) && std::ranges::count(well_known, section.name) != 0) {
      parts.push_back(section.name);
    }
  }
  return parts.empty() ? printable(trace::file_name(module->path)) : fmt::to_string(fmt::join(parts, " "));
}

Json describe(const Scene& scene, const Mapping& mapping) {
  const u64 pages = (mapping.end - mapping.start) / page_size;
  const u64 cell_size = page_size * std::bit_ceil((pages + most_cells - 1) / most_cells);
  std::string cells;
  for (u64 start = mapping.start; start < mapping.end; start += cell_size) {
    const auto* const touch =
        scene.driver.spaces.first_touch(scene.now.pid, scene.step, {start, std::min(start + cell_size, mapping.end)});
    const bool is_new = touch && scene.departure() && touch->step > scene.departure()->step;
    cells += static_cast<char>(is_new ? std::toupper(letter_of(touch)) : letter_of(touch));
  }
  return {{"start", hex(mapping.start)},
          {"end", hex(mapping.end)},
          {"name", name_of(scene, mapping)},
          {"permissions", trace::permissions_of(mapping)},
          {"pages", pages},
          {"cellSize", cell_size},
          {"cells", cells}};
}

}  // namespace

Json map_panel(const Scene& scene) {
  const std::vector<Mapping> all = scene.machine.mappings();
  Json mappings = Json::array();
  // The stack comes last, and is always among them.
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i < most_mappings / 2 || all.size() - i <= most_mappings / 2) mappings.push_back(describe(scene, all[i]));
  }
  return {{"mappings", mappings}, {"omitted", all.size() - mappings.size()}};
}

std::string marks_of(const Scene& scene, u64 address, std::span<const std::byte> bytes) {
  std::string marks(bytes.size(), ' ');
  const Driver::Departure* const before = scene.departure();
  for (std::size_t i = 0; before && i < bytes.size(); ++i) {
    const u64 offset = address + i - before->stack_start;
    if (offset < before->stack.size() && before->stack[offset] != bytes[i]) marks[i] = 'w';
    for (const MemoryAccess& access : scene.driver.accesses()) {
      if (address + i - access.address < access.size) marks[i] = std::max(marks[i], access.is_write ? 'w' : 'r');
    }
  }
  return marks;
}

Json memory_panel(const Scene& scene, AddressRange range) {
  Json values = Json::array();
  std::vector<std::byte> bytes(range.end - range.start);
  for (std::size_t i = 0; i < bytes.size();) {
    const auto piece =
        std::span(bytes).subspan(i, std::min<u64>(bytes.size() - i, page_size - (range.start + i) % page_size));
    const bool is_mapped = scene.machine.read_memory(range.start + i, piece) == piece.size();
    for (const std::byte byte : piece) values.push_back(is_mapped ? Json(static_cast<int>(byte)) : Json());
    i += piece.size();
  }
  return {{"start", hex(range.start)}, {"bytes", values}, {"marks", marks_of(scene, range.start, bytes)}};
}

Json describe_selection(const Scene& scene, u64 address) {
  const u64 page = address - address % page_size;
  const auto mapping = scene.machine.mapping_at(address);
  const auto* const touch = scene.driver.spaces.first_touch(scene.now.pid, scene.step, {page, page + page_size});
  std::string story = mapping ? "Nothing has touched its page yet" : "Nothing is mapped here";
  if (mapping && touch && touch->instruction == 0) story = "The kernel touched its page first";
  if (mapping && touch && touch->instruction != 0) {
    constexpr const char* verbs[] = {"read", "written", "executed"};
    story = fmt::format("Its page was first {} by {}", verbs[static_cast<int>(touch->access)],
                        scene.names.with_line(touch->instruction, touch->instruction));
  }
  return {
      {"name", scene.names.of_data(address, scene.registers.rsp).name},
      {"permissions", mapping ? trace::permissions_of(*mapping) : ""},
      {"firstTouch", {{"text", story}, {"step", mapping && touch && touch->step > 0 ? Json(touch->step) : Json()}}}};
}

}  // namespace rex64::playground
