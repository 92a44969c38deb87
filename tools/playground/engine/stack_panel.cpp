// The stack as frames of words, each with what it is for.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "panels.hpp"

namespace rex64::playground {
namespace {

constexpr std::size_t most_frames = 16;
constexpr u64 most_plain_words = 8;  // In a row, before some are left out.
constexpr u64 most_variable_words = 8;
constexpr u64 words_past_last_frame = 8;
constexpr u64 largest_frame = u64{1} << 28;
constexpr u64 canary_offset = 0x28;  // From fs_base.

struct Label {
  std::string_view role;  // What page/protocol.ts lists.
  std::string text;
  bool shows_value = false;  // Then a hint would repeat it.
};
using Labels = std::map<u64, Label>;

u64 word_at(const Scene& scene, u64 address) { return trace::read_word(scene.machine, address); }
u64 code_of(const StackFrame& frame) { return frame.address - (frame.depth > 0); }

void label_variable(const Scene& scene, const Prototype::Value& variable, u64 address, Labels& labels) {
  const std::string name = printable(variable.name);
  const bool is_scalar = variable.type != Prototype::Type::record && variable.size <= word_size;
  const u64 first = address - address % word_size;
  const u64 end = address + std::min<u64>(variable.size, most_variable_words * word_size);
  for (u64 word = first; word < end; word += word_size) {
    Label& label = labels.try_emplace(word, Label{"variable", "", true}).first->second;
    if (label.role != "variable" || label.text.size() > Names::longest) continue;
    if (!label.text.empty()) label.text += ", ";
    label.text += word == first ? name : fmt::format("{}+{}", name, word - address);
    if (is_scalar)
      label.text += " = " + scene.arguments.describe(variable, word_at(scene, address), scene.registers.rsp);
    label.shows_value &= is_scalar;
  }
}

void label_frame(const Scene& scene, const StackFrame& frame, Labels& labels) {
  if (frame.return_slot == 0) return;
  const u64 target = word_at(scene, frame.return_slot);
  const bool is_bad = &frame == &scene.backtrace.frames.back() ? scene.backtrace.bad_return_address.has_value()
                                                               : frame.folded == 0 && (&frame + 1)->follows_no_call;
  labels[frame.return_slot] = is_bad ? Label{"broken", "overwritten return address", true}
                                     : Label{"return", "return to " + scene.names.of_code(target), true};
  for (const auto [number, slot] : frame.saved_registers) {
    labels[slot] = {"saved", fmt::format("saved {}", trace::gpr_names[number]), true};
  }
  const Module* const module = scene.names.module_at(code_of(frame));
  const auto function = scene.names.symbol_around(code_of(frame));
  if (!module || !function) return;
  for (const StackVariable& variable : module->file->variables_at(function->start - module->bias)) {
    label_variable(scene, variable.value, frame.return_slot + variable.offset, labels);
  }
  u64 address = frame.return_slot;
  for (const std::size_t number : scene.arguments.stack_words(function->start)) {
    labels.try_emplace(address += word_size, Label{"argument", fmt::format("argument {} of {}", number,
                                                                           scene.names.of_code(function->start))});
  }
}

// What the kernel gave the program. Returns the address past it.
u64 label_start(const Scene& scene, u64 address, Labels& labels) {
  constexpr std::size_t most_listed = 32;
  labels[address] = {"argument", "argc"};
  for (const char* const list : {"argv", "envp"}) {
    for (std::size_t i = 0; word_at(scene, address += word_size) != 0; ++i) {
      if (i == most_listed) return address;
      labels[address] = {"argument", fmt::format("{}[{}]", list, i)};
    }
    labels[address] = {"argument", fmt::format("end of {}", list)};
  }
  labels[address += word_size] = {"argument", "auxiliary vector"};
  return address + word_size;
}

// A function that calls nothing may keep its variables below rsp.
u64 lowest_in_use(const Scene& scene, const Labels& labels) {
  const u64 rsp = scene.registers.rsp;
  const auto below = labels.lower_bound(rsp - red_zone);
  return rsp == scene.registers.rbp && below != labels.end() ? std::min(below->first, rsp) : rsp;
}

Json describe_word(const Scene& scene, u64 address, const Labels& labels) {
  const u64 value = word_at(scene, address);
  const auto found = labels.find(address);
  Label label = found != labels.end() ? found->second : Label{"plain", ""};
  const u64 fs_base = scene.registers.fs_base;
  if (label.role == "plain" && value != 0 && fs_base != 0 && value == word_at(scene, fs_base + canary_offset)) {
    label = {"canary", "stack canary", true};
  }
  const std::string marks = marks_of(scene, address, std::as_bytes(std::span(&value, 1)));
  std::vector<std::string_view> pointers;
  if (address == scene.registers.rsp) pointers.emplace_back("rsp");
  if (address == scene.registers.rbp) pointers.emplace_back("rbp");
  return {{"address", hex(address)},
          {"value", hex(value)},
          {"role", label.role},
          {"label", label.text},
          {"hint", label.shows_value ? "" : hint_for(scene, value)},
          {"mark", std::string(1, *std::ranges::max_element(marks))},
          {"pointers", pointers}};
}

Json describe_words(const Scene& scene, AddressRange range, const Labels& labels) {
  Json words = Json::array();
  u64 plain_words = 0;
  for (u64 address = range.start; address < range.end && scene.machine.mapping_at(address); address += word_size) {
    const auto next = labels.lower_bound(address);
    const u64 to_go = (std::min(next == labels.end() ? range.end : next->first, range.end) - address) / word_size;
    plain_words = to_go == 0 ? 0 : plain_words + 1;
    if (plain_words > most_plain_words / 2 && to_go > most_plain_words / 2 + 1) {
      const u64 skipped = to_go - most_plain_words / 2;
      words.push_back({{"address", hex(address)}, {"skipped", skipped}});
      address += (skipped - 1) * word_size;
    } else {
      words.push_back(describe_word(scene, address, labels));
    }
  }
  return words;
}

}  // namespace

Json stack_panel(const Scene& scene) {
  const std::vector<StackFrame>& all = scene.backtrace.frames;
  // Past a spoiled return address the frames are fiction.
  const auto sound = static_cast<std::size_t>(std::ranges::find(all, true, &StackFrame::follows_no_call) - all.begin());
  const std::span frames(all.data(), std::min(sound, most_frames));
  Labels labels;
  const u64 start = scene.driver.spaces.stack_start(scene.now.pid, scene.step);
  const u64 end_of_start = start == 0 ? 0 : label_start(scene, start, labels);
  for (const StackFrame& frame : frames) label_frame(scene, frame, labels);

  Json shown = Json::array();
  for (const StackFrame& frame : frames) {
    const u64 lowest = frame.depth == 0 ? lowest_in_use(scene, labels) : frame.stack_pointer;
    u64 end = frame.return_slot + word_size;
    if (frame.return_slot == 0) end = end_of_start;
    if (end - lowest > largest_frame) end = lowest + words_past_last_frame * word_size;
    const auto line = scene.names.line_at(code_of(frame));
    const auto function = scene.names.symbol_around(code_of(frame));
    shown.push_back({{"depth", frame.depth},
                     {"function", scene.names.of_code(function ? function->start : frame.address)},
                     {"line", line ? line->brief() : ""},
                     {"address", hex(frame.address)},
                     {"isGuess", frame.is_guess},
                     {"folded", frame.folded},
                     {"words", describe_words(scene, {lowest, end}, labels)}});
  }
  return {{"frames", shown}, {"hasMore", sound > frames.size() || scene.backtrace.is_cut_short}};
}

}  // namespace rex64::playground
