// Text goes through Windows's converters. Names are converted here, since no byte of one may be lost.
#include "host/windows/text.hpp"

#include <bit>
#include <optional>

namespace rex64::host {
namespace {

constexpr u32 escapes = 0xf000;
constexpr u32 high_surrogates = 0xd800, low_surrogates = 0xdc00, second_plane = 0x10000;

bool needs_escape(u32 byte) {
  return byte < ' ' || byte >= 0x80 || std::string_view("\"*:<>?\\|").find(char(byte)) != std::string_view::npos;
}

bool is_escape(u32 code) { return (code & ~0xffU) == escapes && code != escapes && needs_escape(code & 0xff); }

// 0 for ASCII, 1 for a byte that continues a character, and otherwise the length of the character that it starts.
std::size_t leading_ones(char byte) { return std::countl_one(u8(byte)); }

std::string encode(u32 code) {
  if (code < 0x80) return {char(code)};
  std::string bytes(code < 0x800 ? 2 : code < second_plane ? 3 : 4, '\0');
  for (std::size_t i = bytes.size() - 1; i > 0; --i, code >>= 6) bytes[i] = char(0x80 | (code & 0x3f));
  bytes[0] = char(0xff00 >> bytes.size() | code);
  return bytes;
}

// The character of several bytes that the text starts with. Half a surrogate pair counts, as Windows's names have them.
std::optional<u32> decode(std::string_view text) {
  const std::size_t size = leading_ones(text[0]);
  if (size < 2 || size > 4 || size > text.size()) return std::nullopt;
  u32 code = u8(text[0]) & 0x7f >> size;
  for (const char byte : text.substr(1, size - 1)) code = code << 6 | (byte & 0x3f);
  if (code > 0x10ffff || encode(code) != text.substr(0, size)) return std::nullopt;
  return code;
}

}  // namespace

std::wstring widen(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), int(text.size()), wide.data(), int(wide.size())));
  return wide;
}

std::string narrow(std::wstring_view text) {
  std::string bytes(3 * text.size(), '\0');
  bytes.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), int(text.size()), bytes.data(), int(bytes.size()), nullptr,
                                   nullptr));
  return bytes;
}

bool are_alike(std::wstring_view a, std::wstring_view b) {
  return CompareStringOrdinal(a.data(), int(a.size()), b.data(), int(b.size()), true) == CSTR_EQUAL;
}

std::size_t unfinished_tail(std::string_view text) {
  for (std::size_t size = 1; size < 4 && size <= text.size(); ++size) {
    const std::size_t ones = leading_ones(text[text.size() - size]);
    if (ones != 1) return ones > size && ones <= 4 ? size : 0;
  }
  return 0;
}

std::wstring name_to_host(std::string_view name) {
  std::wstring wide;
  while (!name.empty()) {
    const auto code = decode(name);
    const bool is_character = code && !is_escape(*code);
    if (!is_character) {
      wide += wchar_t(u8(name[0]) | (needs_escape(u8(name[0])) ? escapes : 0));
    } else if (*code < second_plane) {
      wide += wchar_t(*code);
    } else {
      wide += {wchar_t(high_surrogates | (*code - second_plane) >> 10), wchar_t(low_surrogates | (*code & 0x3ff))};
    }
    name.remove_prefix(is_character ? leading_ones(name[0]) : 1);
  }
  return wide;
}

std::string name_to_guest(std::wstring_view name) {
  std::string bytes;
  for (std::size_t i = 0; i < name.size(); ++i) {
    u32 code = name[i];
    if (i + 1 < name.size() && IS_SURROGATE_PAIR(name[i], name[i + 1])) {
      code = second_plane + ((code - high_surrogates) << 10) + (name[++i] - low_surrogates);
    }
    bytes += is_escape(code) ? std::string{char(code)} : encode(code);
  }
  return bytes;
}

}  // namespace rex64::host
