// Arithmetic on finite numbers before rounding: 128-bit significands, and exponents that never overflow.
#pragma once

#include <cmath>

#include "emu/float/formats.hpp"

namespace rex64::emu::fp {

constexpr u64 high_half(u128 x) { return u64(x >> 64); }

// The lowest bit of the result is sticky: it records whether anything was shifted out.
REX64_INLINE constexpr u128 shift_right_sticky(u128 x, u32 count) {
  if (count < 64) [[likely]]
    return x >> count | (u64(x) << 1 << (63 - count) != 0);
  if (count >= 128) return x != 0;
  return x >> count | (x << (128 - count) != 0);
}

// significand * 2^(exponent - 127). The top bit is set unless the number is zero, and the lowest bit is sticky.
struct Wide {
  u128 significand = 0;
  i32 exponent = 0;
  bool negative = false;

  constexpr bool is_zero() const { return significand == 0; }
  constexpr Wide operator-() const { return {significand, exponent, !negative}; }
  constexpr Wide times_two_to(i32 power) const { return {significand, exponent + power, negative}; }
};

REX64_INLINE constexpr Wide widen(Number x) { return {u128{x.significand} << 64, x.exponent, x.negative}; }

REX64_INLINE constexpr Wide normalized(Wide x) {
  if (high_half(x.significand) == 0) [[unlikely]] {
    if (x.is_zero()) return x;
    x = {x.significand << 64, x.exponent - 64, x.negative};
  }
  const int shift = std::countl_zero(high_half(x.significand)) % 64;
  return {x.significand << shift, x.exponent - shift, x.negative};
}

// Neither operand of the following functions is zero.

REX64_INLINE constexpr Wide sum(Wide a, Wide b) {
  const bool swap = a.exponent < b.exponent + (a.significand < b.significand);
  const Wide large = swap ? b : a;
  const Wide small = swap ? a : b;
  const u128 aligned = shift_right_sticky(small.significand, large.exponent - small.exponent);
  if (a.negative != b.negative) return normalized({large.significand - aligned, large.exponent, large.negative});
  const u128 total = large.significand + aligned;
  const bool carried = total < aligned;  // Too random for a branch.
  return {u128{integer_bit} << 64 | total >> carried | (total & carried), large.exponent + carried, large.negative};
}

REX64_INLINE constexpr Wide product(Number a, Number b) {
  const u128 exact = u128{a.significand} * b.significand;
  const bool carried = high_half(exact) >> 63;
  return {carried ? exact : exact << 1, a.exponent + b.exponent + carried, a.negative != b.negative};
}

// Stands for the bits after the 64th of a quotient or a root, which are never exactly one half.
constexpr u64 fraction_like(bool above_half, bool inexact) { return u64{above_half} << 63 | u64{inexact}; }

REX64_INLINE constexpr Wide quotient(Number a, Number b) {
  const bool below_one = a.significand < b.significand;
  const u128 dividend = u128{a.significand} << (63 + below_one);
  const u64 whole = u64(dividend / b.significand);
  const u64 rest = u64(dividend) - whole * b.significand;
  return {u128{whole} << 64 | fraction_like(rest > b.significand - rest, rest != 0),
          a.exponent - b.exponent - below_one, a.negative != b.negative};
}

// Of the magnitude. The host's doubles only supply a guess; integers decide.
inline Wide root(Number a) {
  const u128 square = u128{a.significand} << (63 + (a.exponent & 1));
  const double guess = std::sqrt(double(i64(high_half(square) >> 2))) * 0x1p29;  // A sixteenth of the root.
  const u64 below = (u64(i64(guess)) - 0x400) << 4;
  const double shortfall = double(i64((square - u128{below} * below) >> 32)) * 0x1p27 / guess;
  u64 whole = below + u64(i64(shortfall)) - 1;
  u128 rest = square - u128{whole} * whole;
  for (; rest > 2 * u128{whole}; ++whole) rest -= 2 * u128{whole} + 1;
  return {u128{whole} << 64 | fraction_like(rest > whole, rest != 0), a.exponent >> 1, false};
}

}  // namespace rex64::emu::fp
