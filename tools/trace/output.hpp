// Where a trace goes: a buffer that text is put into without further checks, and the stream behind it.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "rex64/text.hpp"

namespace rex64::trace {

using u8 = std::uint8_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;

constexpr u64 red_zone = 128;  // Below rsp, and still the running function's.

// The first eight bytes.
inline u64 word_in(std::span<const u8> bytes) {
  u64 word = 0;
  std::memcpy(&word, bytes.data(), sizeof word);
  return word;
}

// Writes into room that has been reserved. It may scribble up to `overshoot` bytes past what it keeps.
// A trace is millions of numbers a second, which a general formatter is several times too slow for.
class Pen {
 public:
  static constexpr std::size_t overshoot = 64;

  explicit Pen(char* place) : place_(place) {}
  char* place() const { return place_; }

  Pen& operator<<(char letter) {
    *place_++ = letter;
    return *this;
  }
  Pen& operator<<(std::string_view text) {
    place_ += text.copy(place_, text.size());
    return *this;
  }

  // For text that has at least `overshoot` bytes that may be read, however short it is.
  Pen& padded(const char* text, std::size_t size) {
    std::memcpy(place_, text, overshoot);
    if (size > overshoot) std::memcpy(place_, text, size);
    place_ += size;
    return *this;
  }

  // Without 0x.
  [[gnu::always_inline]] Pen& hex(u64 value, int least_digits = 1) {
    const int digits = std::max(least_digits, (67 - std::countl_zero(value)) / 4);
    value <<= 64 - 4 * digits;
    put_word(place_, eight_digits(value >> 32));
    if (digits > 8) put_word(place_ + 8, eight_digits(static_cast<u32>(value)));
    place_ += digits;
    return *this;
  }

  // Right-aligned in `width` columns.
  Pen& decimal(u64 value, int width = 0) {
    place_ = put_decimal(place_, value, width);
    return *this;
  }

 private:
  static char* put_decimal(char* place, u64 value, int width);
  static void put_word(char* place, u64 word) { std::memcpy(place, &word, sizeof word); }

  // Spreads the nibbles over a word's bytes, highest first in memory, and turns each into its digit.
  static u64 eight_digits(u64 bits) {
    bits = (bits >> 16 | bits << 32) & 0x0000'ffff'0000'ffff;
    bits = (bits >> 8 | bits << 16) & 0x00ff'00ff'00ff'00ff;
    bits = (bits >> 4 | bits << 8) & 0x0f0f'0f0f'0f0f'0f0f;
    constexpr u64 each = 0x0101'0101'0101'0101;
    const u64 are_letters = (bits + 6 * each) >> 4 & each;
    return bits + '0' * each + are_letters * ('a' - '9' - 1);
  }

  char* place_;
};

class Output {
 public:
  // A path, "-" for standard output, or nothing for standard error.
  explicit Output(const std::string& path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  Pen reserve(std::size_t size) {
    if (used_ + size + Pen::overshoot > buffer_.size()) make_room(size);
    return Pen(buffer_.data() + used_);
  }
  void keep(Pen pen) { used_ = pen.place() - buffer_.data(); }
  void write(std::string_view text) { keep(reserve(text.size()) << text); }
  void flush();

  bool shows_colours() const;
  // Whether the guest may write to the same place, so that the order of the two matters.
  bool is_shared() const { return is_shared_; }
  const std::string& name() const { return name_; }
  int error() const { return error_; }  // The errno of the first write that failed. Nothing is written after it.

 private:
  void make_room(std::size_t size);

  std::string name_;
  std::FILE* stream_;
  bool is_shared_;
  int error_ = 0;
  std::vector<char> buffer_;
  std::size_t used_ = 0;
};

}  // namespace rex64::trace
