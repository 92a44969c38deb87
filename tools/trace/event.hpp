// Anything in a trace that is not an instruction, both as words for people and as fields for programs.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "output.hpp"
#include "rex64/observer.hpp"

namespace rex64::trace {

struct Field;
using Fields = std::vector<Field>;

struct Field {
  std::string_view key;
  std::variant<i64, bool, std::string, std::vector<std::string>, std::vector<Fields>> value;
};

struct Event {
  // In the tree of calls, an event opens or closes a function's lines.
  enum class Role { plain, opens, closes };

  Moment at;
  std::string_view type;
  std::string text;  // It may have several lines.
  Fields fields{};
  Role role = Role::plain;
  std::string subject{};  // The function that it closes.
};

// Addresses and register values are strings, since many JSON readers round numbers above 2^53.
inline std::string hex(u64 value) {
  char text[2 + 16 + Pen::overshoot];
  return {text, (Pen(text) << "0x").hex(value).place()};
}

// Little-endian bytes as one number.
inline std::string hex(std::span<const u8> bytes) {
  while (bytes.size() > 1 && bytes.back() == 0) bytes = bytes.first(bytes.size() - 1);
  std::string text(2 + 2 * bytes.size() + Pen::overshoot, '\0');
  Pen pen(text.data());
  pen << "0x";
  for (std::size_t i = bytes.size(); i-- > 0;) pen.hex(bytes[i], i + 1 == bytes.size() ? 1 : 2);
  text.resize(pen.place() - text.data());
  return text;
}

}  // namespace rex64::trace
