// Instructions that rearrange lanes: unpacks, packs, shuffles, permutations and blends.
#pragma once

#include "emu/isa/vector/forms.hpp"

namespace rex64::emu::vector {

constexpr u32 low_lanes_in_turn(u32 i, u32 n) { return i % 2 * n + i / 2; }
constexpr u32 high_lanes_in_turn(u32 i, u32 n) { return low_lanes_in_turn(i, n) + n / 2; }
constexpr u32 even_lanes_twice(u32 i, u32 /*n*/) { return i & ~1U; }
constexpr u32 odd_lanes_twice(u32 i, u32 /*n*/) { return i | 1; }
constexpr u32 half_of_each(u32 i, u32 n) { return i < n / 2 ? i : n + i; }

template <auto pick>
struct Rearrange {
  static auto of(auto a, auto b) { return shuffle_blocks<pick>(a, b); }
  static auto of(auto a) { return of(a, a); }
};
using UnpackLow = Rearrange<low_lanes_in_turn>;
using UnpackHigh = Rearrange<high_lanes_in_turn>;

template <class Narrow>
struct Pack {
  static auto of(auto a, auto b) {
    return for_each_block(a, b, [](auto low, auto high) { return saturate<Narrow>(concatenate(low, high)); });
  }
};

struct PermuteInBlocks {
  template <class V>
  REX64_INLINE static V of(V a, V indices) {
    if constexpr (sizeof(V) == 8) {  // Hosts permute 16 bytes at a time.
      return low_half(of(concatenate(a, a), concatenate(indices, indices)));
    } else {
      return for_each_block(a, indices,
                            [](auto block, auto picks) { return opaque_vector(permute(block, opaque_vector(picks))); });
    }
  }
};

// A negative index gives zero.
struct ShuffleBytes {
  template <class V>
  static V of(V a, V indices) {
    return is_negative(indices) ? V{} : PermuteInBlocks::of(a, indices);
  }
};

// The `size` bytes from `offset` on in each block, with zeroes for what lies outside it.
template <class V>
REX64_INLINE V slide(V value, int offset) {
  constexpr int size = lanes_in_block<V>;
  const V indices = lane_numbers<V>() % size + u8(std::clamp(offset, -size, size));
  return indices < size ? PermuteInBlocks::of(value, indices) : V{};
}

struct ShiftBytesLeft {
  static auto of(auto a, u8 count) { return slide(a, -count); }
};
struct ShiftBytesRight {
  static auto of(auto a, u8 count) { return slide(a, count); }
};
struct AlignRight {
  template <class V>
  REX64_INLINE static V of(V high, V low, u8 count) {
    return slide(low, count) | slide(high, count - int{lanes_in_block<V>});
  }
};

// The immediate as one index of `bits` bits for each lane. It repeats when there are more lanes.
template <class V, u32 bits>
REX64_INLINE V fields(u8 control) {
  return splat<V>(control) >> lane_numbers<V>() * bits % 8 & ((1 << bits) - 1);
}

// With two bits for each of four lanes, or one for each of two.
struct Shuffle {
  template <class V>
  static V of(V a, u8 control) {
    return PermuteInBlocks::of(a, fields<V, lanes_in_block<V> / 2>(control));
  }
  static auto of(auto a, auto b, u8 control) { return shuffle_blocks<half_of_each>(of(a, control), of(b, control)); }
};

// Shuffles the low or the high four words of each block, as pairs of bytes: hosts can permute those.
template <u16 first>
struct ShuffleWords {
  template <class V>
  static auto of(V a, u8 control) {
    const V own = lane_numbers<V>() % 8;
    const V chosen = splat<V>(control) * (splat<V>(64) >> own % 4 * 2) >> 6 & 3;
    const V indices = (own & 4) == first ? chosen + first : own;
    return PermuteInBlocks::of(as<u8>(a), as<u8>(indices * 0x0202 + 0x0100));
  }
};

// VPERMILPD takes its index from the second bit.
struct PermutePairs {
  static auto of(auto a, auto indices) { return PermuteInBlocks::of(a, indices >> 1); }
};

struct PermuteAcrossBlocks {
  using V = Lanes<u32, 32>;
  static V of(V indices, V a) { return permute(a, indices); }
  static V of(V a, u8 control) {
    const V half = lane_numbers<V>() % 2;
    return permute(a, (splat<V>(control) >> (lane_numbers<V>() - half)) * 2 + half);
  }
};

struct PermuteBlocks {
  using V = Lanes<u64, 32>;
  static V of(V a, V b, u8 control) {
    const auto choose = [&](u8 choice) {
      const V source = choice & 8 ? V{} : choice & 2 ? b : a;
      return choice & 1 ? high_half(source) : low_half(source);
    };
    return concatenate(choose(control), choose(control >> 4));
  }
};

struct Blend {
  template <class V>
  static V of(V a, V b, u8 control) {
    return (splat<V>(control) & splat<V>(1) << lane_numbers<V>() % 8) == 0 ? a : b;
  }
};

struct BlendBySign {
  static auto of(auto a, auto b, auto mask) { return is_negative(mask) ? b : a; }
};

}  // namespace rex64::emu::vector
