// Random numbers and hashes that are the same on every host, which the standard distributions are not.
#pragma once

#include <algorithm>
#include <cstring>
#include <initializer_list>
#include <iterator>
#include <span>
#include <string_view>
#include <utility>

#include "host/integers.hpp"

namespace rex64::differential {

// The finaliser of SplitMix64.
constexpr u64 scramble(u64 x) {
  x = (x ^ x >> 30) * 0xbf58'476d'1ce4'e5b9;
  x = (x ^ x >> 27) * 0x94d0'49bb'1331'11eb;
  return x ^ x >> 31;
}

class Hash {
 public:
  Hash& add(u64 word) {
    value_ = scramble(value_ + word) + 1;
    return *this;
  }
  Hash& add(std::span<const u8> bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(u64)) {
      u64 word = 0;
      std::memcpy(&word, &bytes[at], std::min(sizeof word, bytes.size() - at));
      add(word);
    }
    return *this;
  }
  Hash& add(std::string_view text) { return add({reinterpret_cast<const u8*>(text.data()), text.size()}); }
  u64 value() const { return value_; }

 private:
  u64 value_ = 0;
};

// Compilers evaluate arguments and operands in different orders, so an expression draws at most once, unless a
// condition or a braced list orders its draws.
class Random {
 public:
  explicit Random(u64 seed) : state_(seed) {}

  u64 next() { return scramble(state_ += 0x9e37'79b9'7f4a'7c15); }
  u64 below(u64 bound) { return next() % bound; }
  i64 between(i64 lowest, i64 highest) { return lowest + i64(below(highest - lowest + 1)); }
  bool one_in(u64 chances) { return below(chances) == 0; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  const auto& pick(const auto& choices) { return choices[below(std::size(choices))]; }

  void fill(std::span<u8> bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(u64)) {
      const u64 word = next();
      std::memcpy(&bytes[at], &word, std::min(sizeof word, bytes.size() - at));
    }
  }

 private:
  u64 state_;
};

}  // namespace rex64::differential
