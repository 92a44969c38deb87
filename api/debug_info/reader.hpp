// Reads values from bytes that nobody has checked.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>

#include "host/integers.hpp"

namespace rex64::api {

using Bytes = std::span<const u8>;

// What a reader throws. Whoever catches it keeps what had been read until then.
struct Damaged {};

class Reader {
 public:
  explicit Reader(Bytes bytes, u64 offset = 0) : bytes_(bytes) { skip(offset); }

  u64 offset() const { return offset_; }
  bool is_done() const { return offset_ == bytes_.size(); }

  Bytes take(u64 size) {
    if (size > bytes_.size() - offset_) throw Damaged{};
    return bytes_.subspan(std::exchange(offset_, offset_ + size), size);
  }
  void skip(u64 size) { take(size); }

  template <class T>
  T read() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  u64 number(u64 size, bool is_signed = false) {
    if (size == 0 || size > sizeof(u64)) throw Damaged{};
    u64 value = 0;
    std::memcpy(&value, take(size).data(), size);
    const u64 sign = is_signed ? u64{1} << (8 * size - 1) : 0;
    return (value ^ sign) - sign;
  }
  u64 leb128(bool is_signed = false) {
    u64 value = 0;
    for (u32 shift = 0; shift < 70; shift += 7) {
      const u8 byte = read<u8>();
      value |= u64{byte & 0x7fU} << shift;
      if (byte & 0x80) continue;
      return is_signed && (byte & 0x40) && shift < 57 ? value | ~u64{0} << (shift + 7) : value;
    }
    throw Damaged{};
  }
  std::string_view string() {
    const Bytes rest = bytes_.subspan(offset_);
    const Bytes text = take(std::ranges::find(rest, 0) - rest.begin() + 1);
    return {reinterpret_cast<const char*>(text.data()), text.size() - 1};
  }

 private:
  Bytes bytes_;
  u64 offset_ = 0;
};

template <class Action>
void unless_damaged(Action action) {
  try {
    action();
  } catch (const Damaged&) {  // NOLINT(bugprone-empty-catch): what was read before the damage stands.
  }
}

}  // namespace rex64::api
