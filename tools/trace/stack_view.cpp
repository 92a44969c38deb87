#include "stack_view.hpp"

#include <fmt/core.h>

#include "format.hpp"

namespace rex64::trace {
namespace {

constexpr u64 most_plain_words = 24;  // In a row. Of a longer run, half as many are drawn at each end.

// Empty unless the word's bytes look like a piece of text.
std::string text_in(u64 word) {
  std::string text;
  for (; word != 0; word >>= 8) {
    const auto letter = static_cast<char>(word);
    if (letter < ' ' || letter > '~') return "";
    text += letter;
  }
  return text.size() >= 4 ? '"' + text + '"' : "";
}

}  // namespace

void StackView::label_entrance(const Frame& frame, Labels& labels) {
  if (frame.is_outermost) {
    labels[frame.slot] = "first word of the stack";
    return;
  }
  const u64 found = read_word(machine_, frame.slot);
  const std::string expected = names_.of_code(frame.return_address);
  labels[frame.slot] = found == frame.return_address ? "return address, to " + expected
                                                     : "return address, OVERWRITTEN: it led to " + expected;
  u64 address = frame.slot;
  for (const std::size_t number : arguments_.stack_words(frame.function)) {
    labels[address += word_size] = fmt::format("argument {} of {}", number, names_.of_code(frame.function));
  }
}

void StackView::label_frame(const Frame& frame, Labels& labels) {
  label_entrance(frame, labels);
  for (std::size_t i = 0; i < callee_saved.size(); ++i) {
    if (frame.saved_at[i] != 0) labels[frame.saved_at[i]] = fmt::format("saved {}", gpr_names[callee_saved[i]]);
  }
  if (frame.canary_slot != 0) labels[frame.canary_slot] = "stack canary";
}

Event StackView::draw_call(std::span<const Frame> frames, const Moment& at, const Step::State& state) {
  constexpr u64 largest_frame = u64{1} << 24;  // A caller that is further away is on another stack.
  const Frame& callee = frames.back();
  const Frame* const caller = frames.size() > 1 ? &frames[frames.size() - 2] : nullptr;
  const std::string name = names_.of_code(callee.function);
  Event event{at, "stack", "stack on entering " + name, {{"when", "call"}, {"function", name}}};
  Labels labels;
  if (caller && caller->slot - callee.slot < largest_frame) {
    label_frame(*caller, labels);
    event.text += ", with the frame of " + names_.of_code(caller->function);
  }
  label_entrance(callee, labels);
  return draw(std::move(event), labels, callee.slot, state);
}

Event StackView::draw_return(const Frame& frame, const Moment& at) {
  const std::string name = names_.of_code(frame.function);
  Labels labels;
  label_frame(frame, labels);
  std::array<u64, 16> before_return{};  // Only rsp still points into the frame.
  before_return[gpr::rsp] = frame.slot;
  return draw({at, "stack", "stack on leaving " + name, {{"when", "return"}, {"function", name}}}, labels, frame.lowest,
              {before_return, 0});
}

std::string describe_word(const Machine& machine, Names& names, u64 word, u64 rsp) {
  if (!machine.mapping_at(word)) return text_in(word);
  const Names::Data& place = names.of_data(word, rsp);
  return (place.is_exact ? "points to " : "points into ") + place.name;
}

Event StackView::draw(Event event, const Labels& labels, u64 lowest, const Step::State& state) {
  const u64 rsp = state.gpr[gpr::rsp];
  const u64 highest = labels.begin()->first;
  const u64 count = (highest - std::min(lowest, highest) + word_size - 1) / word_size + 1;
  std::vector<Fields> slots;
  u64 plain_words = 0;
  for (u64 i = 0; i < count; ++i) {
    const u64 address = highest - i * word_size;
    const auto next = labels.lower_bound(address);
    const u64 to_go = next == labels.end() ? count - i : (address - next->first + word_size - 1) / word_size;
    plain_words = to_go == 0 ? 0 : plain_words + 1;
    if (plain_words > most_plain_words / 2 && to_go > most_plain_words / 2 + 1) {
      const u64 skipped = to_go - most_plain_words / 2;
      event.text += fmt::format("\n... {} more words", skipped);
      i += skipped - 1;
      continue;
    }
    const u64 word = read_word(machine_, address);
    const std::string label = to_go == 0 ? next->second : "local";
    const std::string value =
        label.starts_with("return") || label.starts_with("saved") ? "" : describe_word(machine_, names_, word, rsp);
    event.text += fmt::format("\n{:#x} | {:016x} | {}{}{}{}{}", address, word, label, value.empty() ? "" : ": ", value,
                              address == state.gpr[gpr::rbp] ? "  <- rbp" : "", address == rsp ? "  <- rsp" : "");
    slots.push_back({{"address", hex(address)}, {"value", hex(word)}, {"label", label}});
  }
  event.fields.push_back({"slots", std::move(slots)});
  return event;
}

}  // namespace rex64::trace
