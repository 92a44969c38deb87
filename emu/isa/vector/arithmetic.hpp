// Integer arithmetic and comparisons.
#pragma once

#include "emu/isa/vector/forms.hpp"

namespace rex64::emu::vector {

struct Add {
  static auto of(auto a, auto b) { return a + b; }
};
struct Subtract {
  static auto of(auto a, auto b) { return a - b; }
};
struct Minimum {
  static auto of(auto a, auto b) { return minimum(a, b); }
};
struct Equal {
  static auto of(auto a, auto b) { return a == b; }
};

struct Maximum {
  static auto of(auto a, auto b) { return maximum(a, b); }
};
struct Greater {
  static auto of(auto a, auto b) { return a > b; }
};
struct Multiply {
  static auto of(auto a, auto b) { return a * b; }
};

struct AddSaturated {
  template <class V>
  static V of(V a, V b) {
    if constexpr (std::is_unsigned_v<LaneOf<V>>) return minimum(a, ~b) + b;
    return saturate<LaneOf<V>>(widen(a) + widen(b));
  }
};

struct SubtractSaturated {
  template <class V>
  static V of(V a, V b) {
    if constexpr (std::is_unsigned_v<LaneOf<V>>) return maximum(a, b) - b;
    return saturate<LaneOf<V>>(widen(a) - widen(b));
  }
};

struct Average {
  template <class V>
  static V of(V a, V b) {
    return convert<LaneOf<V>>((widen(a) + widen(b) + 1) >> 1);
  }
};

// These two take unsigned lanes, in which negation wraps.
struct Absolute {
  static auto of(auto a) { return is_negative(a) ? -a : a; }
};
struct ApplySign {
  static auto of(auto a, auto sign) { return is_negative(sign) ? -a : sign == 0 ? sign : a; }
};

// Combines neighbours: first a's, then b's.
template <class Function>
struct Horizontal {
  static auto of(auto a, auto b) {
    return Function::of(shuffle_blocks<even_lane>(a, b), shuffle_blocks<odd_lane>(a, b));
  }
};

template <class Wide>
struct MultiplyHigh {
  static auto of(auto a, auto b) { return convert<u16>(convert<Wide>(a) * convert<Wide>(b) >> 16); }
};

struct MultiplyHighRounded {
  static auto of(auto a, auto b) { return convert<u16>((widen(a) * widen(b) + 0x4000) >> 15); }
};

// The halves of each lane, extended as its type says.
template <class V>
REX64_INLINE V high_parts(V value) {
  return value >> bits_in<LaneOf<V>> / 2;
}
template <class V>
REX64_INLINE V low_parts(V value) {
  using Lane = LaneOf<V>;
  return high_parts(as<Lane>(as<std::make_unsigned_t<Lane>>(value) << bits_in<Lane> / 2));
}

struct MultiplyLowParts {
  static auto of(auto a, auto b) { return low_parts(a) * low_parts(b); }
};

struct MultiplyAddWords {
  static auto of(auto a, auto b) {
    return as<u32>(low_parts(a) * low_parts(b)) + as<u32>(high_parts(a) * high_parts(b));
  }
};

// a's bytes are unsigned and b's are signed.
struct MultiplyAddBytes {
  static auto of(auto a, auto b) {
    return AddSaturated::of(as<i16>(low_parts(as<u16>(a))) * low_parts(b),
                            as<i16>(high_parts(as<u16>(a))) * high_parts(b));
  }
};

REX64_INLINE auto distance(auto a, auto b) { return maximum(a, b) - minimum(a, b); }

// Over each eight bytes.
struct SumOfDistances {
  static auto of(auto a, auto b) {
    const auto add_parts = [](auto lanes) { return low_parts(lanes) + high_parts(lanes); };
    return add_parts(as<u64>(add_parts(as<u32>(add_parts(as<u16>(distance(a, b)))))));
  }
};

// MPSADBW: from four bytes of b to each of eight overlapping windows of a. Each block has three bits of the immediate.
struct SlidingDistances {
  template <class V>
  static auto of(V a, V b, u8 control) {
    Lanes<u16, sizeof(V)> sums{};
    for (u32 block = 0; block < sizeof(V); block += 16, control >>= 3) {
      const u32 windows = block + (control & 4), pattern = block + 4 * (control & 3);
      for (u32 i = 0; i < 8; ++i) {
        for (u32 j = 0; j < 4; ++j) sums[block / 2 + i] += distance<int, int>(a[windows + i + j], b[pattern + j]);
      }
    }
    return sums;
  }
};

struct MinimumAndPosition {
  static auto of(Lanes<u16, 16> a) {
    u16 position = 0;
    for (u16 i = 1; i < 8; ++i) position = a[i] < a[position] ? i : position;
    return Lanes<u16, 16>{a[position], position};
  }
};

}  // namespace rex64::emu::vector
