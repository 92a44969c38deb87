// Registers and flags, with what they point to and whether they have just changed.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "panels.hpp"
#include "value_trail.hpp"

namespace rex64::playground {
namespace {

constexpr u32 flags_shown[] = {0, 2, 4, 6, 7, 10, 11};
// As people list them, which is not the order of their encodings.
constexpr gpr::Number general_order[] = {gpr::rax, gpr::rbx, gpr::rcx, gpr::rdx, gpr::rsi, gpr::rdi,
                                         gpr::rbp, gpr::rsp, gpr::r8,  gpr::r9,  gpr::r10, gpr::r11,
                                         gpr::r12, gpr::r13, gpr::r14, gpr::r15};

Json row(std::string_view name, const std::string& value, const std::string& was, const std::string& hint = "") {
  return {{"name", name}, {"value", value}, {"was", value == was ? Json() : Json(was)}, {"hint", hint}};
}

bool is_set(std::span<const u8> bytes) {
  return std::ranges::any_of(bytes, [](u8 byte) { return byte != 0; });
}

// Only those that are in use.
void add_others(const Registers& now, const Registers& before, Json& rows) {
  if (now.fs_base != 0) rows.push_back(row("fs", hex(now.fs_base), hex(before.fs_base), "thread-local storage"));
  for (std::size_t i = 0; i < now.ymm.size(); ++i) {
    if (!is_set(now.ymm[i]) && !is_set(before.ymm[i])) continue;
    const bool is_wide = is_set(std::span(now.ymm[i]).subspan(16));
    rows.push_back(row(fmt::format("{}mm{}", is_wide ? 'y' : 'x', i), hex(now.ymm[i]), hex(before.ymm[i])));
  }
  const u32 top = now.x87_status >> 11 & 7;
  for (u32 i = 0; i < now.st.size(); ++i) {
    if (now.x87_tags >> (top + i) % 8 & 1)
      rows.push_back(row(fmt::format("st{}", i), hex(now.st[i]), hex(before.st[i])));
  }
  rows.push_back(row("mxcsr", hex(now.mxcsr), hex(before.mxcsr)));
}

}  // namespace

std::string hint_for(const Scene& scene, u64 word) {
  constexpr i64 largest_plain = i64{1} << 31;
  constexpr std::size_t longest_text = 24;
  const auto mapping = scene.machine.mapping_at(word);
  if (!mapping) {
    const auto number = static_cast<i64>(word);
    if (number >= -largest_plain && number < largest_plain) return word < 10 ? "" : std::to_string(number);
    return trace::describe_word(scene.machine, scene.names, word, scene.registers.rsp);
  }
  if (mapping->executable && scene.names.symbol_around(word)) return "→ " + scene.names.of_code(word);
  const std::string text = trace::read_string(scene.machine, word, longest_text + 1).value_or("");
  const Names::Data& place = scene.names.of_data(word, scene.registers.rsp);
  return "→ " + (trace::reads_as_text(text) ? trace::quote(text, longest_text) : place.name);
}

Json registers_panel(const Scene& scene) {
  const Registers& now = scene.registers;
  const Registers& before = scene.departure() ? scene.departure()->registers : now;
  const auto values = trace::general_registers(now);
  const auto old_values = trace::general_registers(before);

  Json general = Json::array({row("rip", hex(now.rip), hex(now.rip), hint_for(scene, now.rip))});
  for (const gpr::Number number : general_order) {
    general.push_back(
        row(trace::gpr_names[number], hex(values[number]), hex(old_values[number]), hint_for(scene, values[number])));
  }
  Json flags = Json::array();
  for (const u32 bit : flags_shown) {
    flags.push_back({{"name", trace::flag_names[bit]},
                     {"isSet", (now.rflags >> bit & 1) != 0},
                     {"hasChanged", ((now.rflags ^ before.rflags) >> bit & 1) != 0}});
  }
  Json others = Json::array();
  add_others(now, before, others);
  return {{"general", general}, {"flags", flags}, {"others", others}};
}

}  // namespace rex64::playground
