// Escapes what could steer a terminal or break a line.
#include "rex64/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "host/integers.hpp"

namespace rex64 {
namespace {

// The length of the character that the text starts with, or 0 if that is no printable UTF-8.
std::size_t printable_length(std::string_view text) {
  const auto lead = static_cast<u8>(text[0]);
  if (lead < 0x80) return lead >= ' ' && lead <= '~';
  const std::size_t length = std::countl_one(lead);
  if (length < 2 || length > 4 || length > text.size()) return 0;
  u32 code = lead & (0x7f >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  constexpr u32 lowest[] = {0xa0, 0x800, 0x1'0000};
  const bool is_surrogate = code >= 0xd800 && code < 0xe000;
  return code >= lowest[length - 2] && code <= 0x10'ffff && !is_surrogate ? length : 0;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    safe += length > 0 ? std::string(text.substr(0, length)) : fmt::format("\\x{:02x}", static_cast<u8>(text[0]));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return safe;
}

}  // namespace rex64
