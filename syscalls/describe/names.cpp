#include "syscalls/describe/names.hpp"

#include <fmt/core.h>

#include <charconv>

namespace rex64::sys {
namespace {

template <class Next, class Visit>
void for_each_name(std::string_view list, u64 value, Next next, Visit visit) {
  while (!list.empty()) {
    const std::string_view word = list.substr(0, list.find(' '));
    list.remove_prefix(std::min(word.size() + 1, list.size()));
    const std::string_view name = word.substr(0, word.find('='));
    if (name.size() < word.size()) {
      const std::string_view number = word.substr(name.size() + 1);
      const bool is_hex = number.starts_with("0x");
      std::from_chars(number.data() + (is_hex ? 2 : 0), number.data() + number.size(), value, is_hex ? 16 : 10);
    }
    visit(name, value);
    value = next(value);
  }
}

}  // namespace

std::string Names::of(u64 value) const {
  std::string text;
  u64 rest = value;
  const auto add = [&](std::string_view name, u64 bits) {
    text.append(text.empty() ? "" : "|").append(prefix).append(name);
    rest &= ~bits;
  };
  for_each_name(
      choices, 0, [](u64 choice) { return choice + 1; },
      [&](std::string_view name, u64 choice) {
        if ((value & choice_bits) == choice) add(name, choice);
      });
  for_each_name(
      flags, 1, [](u64 bit) { return bit << 1; },
      [&](std::string_view name, u64 bits) {
        if ((rest & bits) == bits) add(name, bits);
      });
  if (rest == 0) return text.empty() ? std::string(none) : text;
  if (flags.empty() && rest < 256) return std::to_string(rest);
  return fmt::format("{}{}{:#x}", text, text.empty() ? "" : "|", rest);
}

}  // namespace rex64::sys
