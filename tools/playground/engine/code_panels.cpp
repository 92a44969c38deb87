// Disassembly and source.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "panels.hpp"

namespace rex64::playground {
namespace {

constexpr u64 longest_instruction = 15;
constexpr u64 reach = 256;          // Bytes of code on each side of the focus.
constexpr u64 longest_walk = 8192;  // From a function's start, to find where its instructions begin.

u64 next_after(const Machine& machine, u64 address) {
  const auto instruction = trace::instruction_at(machine, address);
  return address + (instruction ? instruction->length : 1);
}

// The first instruction at or after `wanted` on a way from `from` that meets `focus`.
std::optional<u64> walk(const Machine& machine, u64 from, u64 wanted, u64 focus) {
  while (from < wanted) from = next_after(machine, from);
  u64 at = from;
  while (at < focus) at = next_after(machine, at);
  return at == focus ? std::optional(from) : std::nullopt;
}

// x86 cannot be decoded backwards, but a wrong start soon falls into step with the right one.
AddressRange window_around(const Scene& scene, u64 focus) {
  const auto mapping = scene.machine.mapping_at(focus);
  if (!mapping) return {};
  const auto symbol = scene.names.symbol_around(focus);
  const bool is_small = symbol && symbol->end - symbol->start <= 2 * reach;
  const u64 lowest = std::max(mapping->start, symbol ? symbol->start : 0);
  const u64 wanted = is_small ? lowest : focus - std::min(reach, focus - lowest);
  const u64 end = std::min({mapping->end, is_small ? symbol->end : focus + reach, symbol ? symbol->end : ~u64{0}});
  if (symbol && focus - lowest <= longest_walk) {
    if (const auto start = walk(scene.machine, lowest, wanted, focus)) return {*start, end};
  }
  for (u64 from = wanted; from < std::min(focus, wanted + longest_instruction); ++from) {
    const u64 settled = std::min(focus, from + 2 * longest_instruction);
    if (const auto start = walk(scene.machine, from, settled, focus)) return {*start, end};
  }
  return {focus, end};
}

bool can_stay(const Scene& scene, AddressRange window, u64 focus) {
  constexpr u64 margin = 48;
  return window.start + margin <= focus && focus + margin < window.end &&
         scene.names.symbol_around(window.start) == scene.names.symbol_around(focus) &&
         scene.machine.mapping_at(focus) && walk(scene.machine, window.start, focus, focus);
}

}  // namespace

Json disassembly_panel(const Scene& scene, u64 focus, Syntax syntax, AddressRange& window) {
  if (!can_stay(scene, window, focus)) window = window_around(scene, focus);
  const auto namer = scene.names.for_operands();
  Json rows = Json::array();
  for (u64 address = window.start; address < window.end;) {
    const auto instruction = trace::instruction_at(scene.machine, address, syntax, namer);
    std::vector<u8> bytes(instruction ? instruction->length : 1);
    if (scene.machine.read_memory(address, std::as_writable_bytes(std::span(bytes))) == 0) break;
    const auto line = scene.names.line_at(address);
    rows.push_back({{"address", hex(address)},
                    {"bytes", fmt::format("{:02x}", fmt::join(bytes, " "))},
                    {"text", instruction ? instruction->text : "(no instruction)"},
                    {"target", instruction && instruction->target ? Json(hex(*instruction->target)) : Json()},
                    {"line", line ? line->number : 0},
                    {"hasBreakpoint", scene.driver.breakpoints.contains(address)}});
    address += bytes.size();
  }
  return {
      {"place", scene.names.of_code(focus)}, {"focus", hex(focus)}, {"next", hex(scene.registers.rip)}, {"rows", rows}};
}

Json source_panel(const Scene& scene, std::optional<u64> focus) {
  // Inside a library, the line of interest is the one that called it.
  std::vector<u64> candidates;
  if (focus) candidates.push_back(*focus);
  for (const StackFrame& frame : scene.backtrace.frames) {
    if (frame.line && !frame.is_guess) candidates.push_back(frame.address - (frame.depth > 0));
  }
  const std::size_t running = candidates.size();
  candidates.push_back(scene.driver.address_of_main());
  const auto shown =
      std::ranges::find_if(candidates, [&](u64 address) { return scene.names.line_at(address).has_value(); });
  if (shown == candidates.end()) return {};

  const Names::Line line = scene.names.line_at(*shown).value_or(Names::Line{});
  const Module& module = *scene.names.module_at(*shown);
  std::set<u32> with_code;
  for (const LineStart& start : module.file->lines_of(line.path)) with_code.insert(start.number);
  std::set<u32> with_breakpoints;
  for (const u64 address : scene.driver.breakpoints) {
    const auto stop = scene.names.line_at(address);
    if (stop && stop->path == line.path) with_breakpoints.insert(stop->number);
  }
  const char* const role = running == 0                    ? "none"
                           : *shown == scene.registers.rip ? "next"
                           : *shown == focus               ? "focus"
                                                           : "caller";
  return {{"path", line.path},
          {"line", line.number},
          {"role", role},
          {"withCode", with_code},
          {"withBreakpoints", with_breakpoints}};
}

std::vector<u64> addresses_of_line(const Names& names, const std::string& path, u32 number) {
  std::vector<u64> addresses;
  for (const Module& module : names.modules()) {
    const Symbol* latest = nullptr;
    for (const LineStart& start : module.file->lines_of(path)) {
      if (start.number != number) continue;
      const Symbol* const function = module.file->symbol_at(start.address);
      if (std::exchange(latest, function) != function || addresses.empty())
        addresses.push_back(start.address + module.bias);
    }
  }
  return addresses;
}

}  // namespace rex64::playground
