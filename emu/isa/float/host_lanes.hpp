// Vectors of the host's floats, and the tests that prove its arithmetic on them to be x86's. A scalar is one lane.
#pragma once

#include <bit>
#include <cmath>
#include <type_traits>

#include "emu/float/formats.hpp"
#include "emu/isa/lanes.hpp"

namespace rex64::emu::simd {

template <class Lane, std::size_t count>
using Vector = Lanes<Lane, count * sizeof(Lane)>;
template <std::size_t count>
using Floats = Vector<float, count>;
template <std::size_t count>
using Doubles = Vector<double, count>;

template <class V>
using LaneOf = std::remove_cvref_t<decltype(V{}[0])>;
template <class V>
constexpr std::size_t lane_count = sizeof(V) / sizeof(LaneOf<V>);

template <class T>
using FormatOf =
    std::conditional_t<sizeof(T) == 2, fp::Half, std::conditional_t<sizeof(T) == 4, fp::Single, fp::Double>>;
template <class V>
using LaneFormat = FormatOf<LaneOf<V>>;
template <class V>
using BitsOf = Lanes<typename LaneFormat<V>::Bits, sizeof(V)>;

template <class V>
REX64_INLINE BitsOf<V> bits_of(V x) {
  return std::bit_cast<BitsOf<V>>(x);
}

template <class Lane, class V>
REX64_INLINE auto converted(V x) {
  return __builtin_convertvector(x, Vector<Lane, lane_count<V>>);
}

// The first lanes of `whole`.
template <class V, class Whole>
REX64_INLINE V low_lanes(Whole whole) {
  const auto lanes = std::bit_cast<Lanes<LaneOf<V>, sizeof(Whole)>>(whole);
  if constexpr (sizeof(V) == sizeof(Whole))
    return lanes;
  else
    return V{lanes[0]};
}

// `whole` with its first lanes replaced.
template <class Whole, class V>
REX64_INLINE Whole with_low_lanes(Whole whole, V low) {
  if constexpr (sizeof(V) == sizeof(Whole)) {
    return std::bit_cast<Whole>(low);
  } else {
    using Part = std::conditional_t<lane_count<V> == 1, LaneOf<V>, double>;
    auto parts = std::bit_cast<Lanes<Part, sizeof(Whole)>>(whole);
    parts[0] = std::bit_cast<Part>(low);
    return std::bit_cast<Whole>(parts);
  }
}

// Whether a comparison holds in no lane.
template <class Mask>
REX64_INLINE bool none(Mask mask) {
  if constexpr (sizeof(Mask) <= 8) {
    return std::bit_cast<typename FormatOf<Mask>::Bits>(mask) == 0;
  } else {
    const auto words = std::bit_cast<Lanes<u64, sizeof(Mask)>>(mask);
    if constexpr (sizeof(Mask) == 16)
      return (words[0] | words[1]) == 0;
    else
      return (words[0] | words[1] | words[2] | words[3]) == 0;
  }
}

template <class V>
constexpr auto sign_bit = fp::zero<LaneFormat<V>>(true).bits;

template <class V>
REX64_INLINE V magnitude(V x) {
  return std::bit_cast<V>(bits_of(x) & ~sign_bit<V>);
}

template <class V>
REX64_INLINE V with_sign_of(V sign, V positive) {
  return std::bit_cast<V>(bits_of(positive) | (bits_of(sign) & sign_bit<V>));
}

// Not zero in the lanes that are neither zero nor of a magnitude above 2^low and up to 2^high.
// Taking one from a magnitude's bits makes zero the largest unsigned number, but less than any other signed one, so it
// passes both bounds. The bounds have nothing in their lower words, and 32-bit lanes are quick on every host.
template <int low, int high, class V>
REX64_INLINE auto strays(V x) {
  using F = LaneFormat<V>;
  using Unsigned = Lanes<u32, sizeof(V)>;
  using Signed = Lanes<i32, sizeof(V)>;
  constexpr typename F::Bits last = (fp::two_to<F>(high).bits - 1) & (F::width == 64 ? ~u64{0x8000'0000} : ~u64{0});
  const auto least = std::bit_cast<Unsigned>(BitsOf<V>{} + fp::two_to<F>(low).bits);
  const auto most = std::bit_cast<Signed>(BitsOf<V>{} + last);
  const auto words = std::bit_cast<Unsigned>(bits_of(magnitude(x)) - 1);
  const auto raised = std::bit_cast<Signed>(words < least ? least : words);
  return (raised > most ? most : raised) ^ std::bit_cast<Signed>(words);
}

template <int low, int high, class V, class... Same>
REX64_INLINE bool are_zero_or_between(V first, Same... others) {
  if constexpr (sizeof(V) < 16) {  // The operands share one vector.
    constexpr std::size_t size = sizeof(V) * (1 + sizeof...(others)) <= 16 ? 16 : 32;
    using Whole = std::conditional_t<sizeof(V) == 4, float, double>;
    const Lanes<Whole, size> together{std::bit_cast<Whole>(first), std::bit_cast<Whole>(others)...};
    return none(strays<low, high>(std::bit_cast<Lanes<LaneOf<V>, size>>(together)));
  } else {
    return none((strays<low, high>(first) | ... | strays<low, high>(others)));
  }
}

// No sum, product or quotient of such numbers, fused or not, overflows or is denormal.
template <class V, class... Same>
REX64_INLINE bool are_moderate(V first, Same... others) {
  constexpr int limit = LaneFormat<V>::bias / 2;
  return are_zero_or_between<-limit, limit>(first, others...);
}

// Neither NaN nor denormal.
template <class V, class... Same>
REX64_INLINE bool are_ordinary(V first, Same... others) {
  constexpr int bias = LaneFormat<V>::bias;
  return are_zero_or_between<1 - bias, bias + 1>(first, others...);
}

// Taking the larger operand from a rounded sum is exact, and gives back the other only if the sum was.
template <class V>
REX64_INLINE bool is_sum_exact(V sum, V a, V b) {
  return none((sum - a != b) | (sum - b != a));
}

// True when the lower half of the significands' product is zero.
template <class V>
REX64_INLINE bool is_product_exact(V a, V b) {
  using F = LaneFormat<V>;
  constexpr auto integer_bit = typename F::Bits{1} << (F::precision - 1);
  const auto lower_half = (bits_of(a) | integer_bit) * (bits_of(b) | integer_bit) << (F::width - F::precision);
  return none((lower_half != 0) & (a != 0) & (b != 0));
}

// To the nearest integer, or the even one of two. From 2^(precision - 1) on, a format has nothing but integers.
template <class V>
REX64_INLINE V nearest_integer(V x) {
  using F = LaneFormat<V>;
  constexpr auto threshold = std::bit_cast<LaneOf<V>>(fp::two_to<F>(F::precision - 1));
  const V size = magnitude(x);
  return with_sign_of(x, size < threshold ? size + threshold - threshold : size);
}

// For the two functions that have no operator. Compilers still make one vector instruction of it.
template <class Function, class V, class... Same>
REX64_INLINE V each_lane(Function function, V first, Same... others) {
  V result{};
#pragma GCC unroll 8
  for (std::size_t i = 0; i < lane_count<V>; ++i) result[i] = function(first[i], others[i]...);
  return result;
}

template <class V>
REX64_INLINE V square_root(V x) {
  return each_lane([](auto lane) { return std::sqrt(lane); }, x);
}

template <class V>
REX64_INLINE V multiply_add(V a, V b, V c) {
  return each_lane([](auto... lanes) { return std::fma(lanes...); }, a, b, c);
}

}  // namespace rex64::emu::simd
