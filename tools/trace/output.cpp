#include "output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <charconv>

#include "rex64/machine.hpp"

namespace rex64::trace {
namespace {

constexpr std::size_t buffer_size = 256 << 10;  // It stays in the host's cache.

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

Pen& Pen::decimal(u64 value, int width) {
  constexpr int most_digits = 20;
  std::memset(place_, ' ', most_digits);
  for (u64 bound = 10; --width > 0; bound *= 10) place_ += value < bound;
  place_ = std::to_chars(place_, place_ + most_digits, value).ptr;
  return *this;
}

Output::Output(const std::string& path)
    : name_(path.empty() ? "standard error" : path),
      stream_(path.empty() ? stderr : create_private_stream(path)),
      is_shared_(path.empty() || path == "-" || path.starts_with("/dev/")),
      buffer_(buffer_size) {
  std::setvbuf(stream_, nullptr, _IONBF, 0);
}

Output::~Output() {
  flush();
  if (stream_ != stderr) std::fclose(stream_);
}

void Output::flush() {
  std::string_view rest(buffer_.data(), std::exchange(used_, 0));
  while (!rest.empty() && error_ == 0) {
    rest.remove_prefix(std::fwrite(rest.data(), 1, rest.size(), stream_));
    // A signal for the guest interrupts us too, and the guest may have made a shared stream non-blocking.
    if (!rest.empty() && errno != EINTR && errno != EAGAIN) error_ = errno;
  }
}

void Output::make_room(std::size_t size) {
  flush();
  buffer_.resize(std::max(buffer_.size(), size + Pen::overshoot));
}

bool Output::shows_colours() const { return rex64::shows_colours(stream_); }

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    safe += length > 0 ? std::string(text.substr(0, length)) : fmt::format("\\x{:02x}", static_cast<u8>(text[0]));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return safe;
}

}  // namespace rex64::trace
