// What lane functions need beyond the operators of Lanes. Each is written so that it becomes a few host instructions.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <utility>

#include "emu/isa/lanes.hpp"
#include "emu/isa/width.hpp"
#include "host/compiler.hpp"

namespace rex64::emu::vector {

template <class V>
using LaneOf = std::remove_cvref_t<decltype(V{}[0])>;

template <class V>
constexpr u32 lane_count = sizeof(V) / sizeof(LaneOf<V>);

// The bits of `value` as other lanes.
template <class Lane, class V>
REX64_INLINE auto as(V value) {
  return std::bit_cast<Lanes<Lane, sizeof(V)>>(value);
}

// Each lane's number in another type.
template <class Lane, class V>
REX64_INLINE auto convert(V value) {
  return __builtin_convertvector(value, Lanes<Lane, lane_count<V> * sizeof(Lane)>);
}

template <class V>
REX64_INLINE V splat(LaneOf<V> lane) {
  return V{} + lane;
}

// Lane i is function(i).
template <class V>
REX64_INLINE V generate(auto function) {
  return [&]<u32... i>(std::integer_sequence<u32, i...>) {
    return V{static_cast<LaneOf<V>>(function(i))...};
  }(std::make_integer_sequence<u32, lane_count<V>>());
}

template <class V>
REX64_INLINE V lane_numbers() {
  return generate<V>([](u32 i) { return i; });
}

// Lane i of the `count` results is lane pick(i) of `a` followed by `b`.
template <u32 count, auto pick, class V>
REX64_INLINE auto shuffle(V a, V b) {
  return [&]<u32... i>(std::integer_sequence<u32, i...>) {
    return __builtin_shufflevector(a, b, pick(i)...);
  }(std::make_integer_sequence<u32, count>());
}

template <u32 first>
constexpr u32 counting_from(u32 i) {
  return first + i;
}

template <class V>
REX64_INLINE auto low_half(V value) {
  return shuffle<lane_count<V> / 2, counting_from<0>>(value, value);
}
template <class V>
REX64_INLINE auto high_half(V value) {
  return shuffle<lane_count<V> / 2, counting_from<lane_count<V> / 2>>(value, value);
}
template <class V>
REX64_INLINE auto concatenate(V low, V high) {
  return shuffle<2 * lane_count<V>, counting_from<0>>(low, high);
}

// Most AVX instructions treat a YMM register as two XMM registers side by side. We call those its blocks.
template <class V>
constexpr u32 lanes_in_block = std::min<u32>(sizeof(V), 16) / sizeof(LaneOf<V>);

template <auto pick, class V>
constexpr u32 pick_in_block(u32 i) {
  constexpr u32 n = lanes_in_block<V>;
  const u32 picked = pick(i % n, n);
  return picked / n * lane_count<V> + i / n * n + picked % n;
}

// In each block of n lanes, lane i is lane pick(i, n) of a's block followed by b's.
template <auto pick, class V>
REX64_INLINE V shuffle_blocks(V a, V b) {
  return shuffle<lane_count<V>, pick_in_block<pick, V>>(a, b);
}

constexpr u32 even_lane(u32 i, u32 /*n*/) { return 2 * i; }
constexpr u32 odd_lane(u32 i, u32 /*n*/) { return 2 * i + 1; }

template <class V>
REX64_INLINE auto for_each_block(V a, V b, auto function) {
  if constexpr (sizeof(V) > 16) {
    return concatenate(function(low_half(a), low_half(b)), function(high_half(a), high_half(b)));
  } else {
    return function(a, b);
  }
}

// Lane i is value[indices[i] % lane_count].
template <class V>
REX64_INLINE V permute(V value, V indices) {
#ifdef __clang__
  return __builtin_shufflevector(value, indices);
#else
  return __builtin_shuffle(value, indices);
#endif
}

template <class V>
REX64_INLINE auto is_negative(V value) {
  return as<Signed<LaneOf<V>>>(value) < 0;
}

// Bit i is the top bit of lane i.
template <class V>
REX64_INLINE u32 sign_mask(V value) {
#ifdef __clang__
  using Bits = bool __attribute__((ext_vector_type(lane_count<V>)));
  const Bits bits = __builtin_convertvector(is_negative(value), Bits);
  u32 mask = 0;
  __builtin_memcpy(&mask, &bits, sizeof bits);
  return mask & (~0U >> (32 - lane_count<V>));
#else
  // A multiplication moves the top bits of a word's lanes next to each other.
  constexpr u32 bits = bits_in<LaneOf<V>>, per_word = 64 / bits;
  u64 lowest_bits = 0, gatherer = 0;
  for (u32 i = 0; i < per_word; ++i) {
    lowest_bits |= u64{1} << i * bits;
    gatherer |= u64{1} << (64 - per_word - i * (bits - 1));
  }
  u32 mask = 0;
#pragma GCC unroll 4
  for (u32 i = 0; i < sizeof(V) / 8; ++i) {
    mask |= (as<u64>(value)[i] >> (bits - 1) & lowest_bits) * gatherer >> (64 - per_word) << i * per_word;
  }
  return mask;
#endif
}

template <class V>
REX64_INLINE V minimum(V a, V b) {
  return a < b ? a : b;
}
template <class V>
REX64_INLINE V maximum(V a, V b) {
  return a > b ? a : b;
}

// Each lane as the nearest number that the narrower type holds.
template <class Narrow, class V>
REX64_INLINE auto saturate(V value) {
  using Limits = std::numeric_limits<Narrow>;
  return convert<Narrow>(minimum(maximum(value, splat<V>(Limits::min())), splat<V>(Limits::max())));
}

// Lanes of 8 or 16 bits as signed ones of twice the width, in which sums cannot overflow.
template <class V>
REX64_INLINE auto widen(V value) {
  static_assert(sizeof(LaneOf<V>) <= 2);
  return convert<std::conditional_t<sizeof(LaneOf<V>) == 1, i16, i32>>(value);
}

}  // namespace rex64::emu::vector
