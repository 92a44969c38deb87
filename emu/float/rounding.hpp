// Rounding to a format, and the modes and exception flags that go with it.
#pragma once

#include <type_traits>

#include "emu/float/wide.hpp"

namespace rex64::emu::fp {

// In the order of the RC field's encodings.
enum class Rounding : u8 { nearest, down, up, toward_zero };

// The same bits serve as flags and as masks, in MXCSR and in the x87's words.
namespace exception {
constexpr u8 invalid = 1 << 0;
constexpr u8 denormal = 1 << 1;
constexpr u8 divide_by_zero = 1 << 2;
constexpr u8 overflow = 1 << 3;
constexpr u8 underflow = 1 << 4;
constexpr u8 inexact = 1 << 5;

constexpr u8 of_operands = invalid | denormal | divide_by_zero;  // Found before the result is computed.
constexpr u8 all = of_operands | overflow | underflow | inexact;
}  // namespace exception

// The modes that an operation obeys, and what it reports.
struct Environment {
  Rounding rounding = Rounding::nearest;
  u8 masked = exception::all;
  u8 precision = Extended::precision;  // Significand bits of an Extended result: the x87's precision control.
  bool flush_to_zero = false;

  u8 raised = 0;
  bool rounded_up = false;  // The result's magnitude grew: the x87's C1.

  constexpr void raise(u8 exceptions) { raised |= exceptions; }
  constexpr u8 unmasked() const { return raised & ~masked; }
};

struct Rounded {
  u64 value;
  bool inexact;
  bool grew;
};

// Rounds a magnitude in 64.64 fixed point to an integer, modulo 2^64.
REX64_INLINE constexpr Rounded round_fixed(u128 magnitude, bool negative, Rounding rounding) {
  const u64 whole = high_half(magnitude);
  const u64 fraction = u64(magnitude);
  const bool grows = rounding == Rounding::nearest
                         ? fraction > integer_bit - (whole & 1)
                         : fraction != 0 && rounding == (negative ? Rounding::down : Rounding::up);
  return {whole + grows, fraction != 0, grows};
}

// Keeps the top `precision` bits, in place. A carry out of them leaves zero.
REX64_INLINE constexpr Rounded round_significand(u128 significand, bool negative, int precision, Rounding rounding) {
  const Rounded kept = round_fixed(shift_right_sticky(significand, 64 - precision), negative, rounding);
  return {kept.value << (64 - precision), kept.inexact, kept.grew};
}

template <Format F>
constexpr int precision_of(const Environment& env) {
  return std::is_same_v<F, Extended> ? env.precision : F::precision;
}

// Whether x is normal in the format however it is rounded.
template <Format F>
constexpr bool is_well_in_range(Wide x) {
  return u32(x.exponent + F::bias - 1) < F::special_exponent - 2;
}

// Precondition: the result is normal.
template <Format F>
REX64_INLINE constexpr F round_in_range(Wide x, Environment& env) {
  const Rounded rounded = round_significand(x.significand, x.negative, precision_of<F>(env), env.rounding);
  env.raise(rounded.inexact ? exception::inexact : 0);
  env.rounded_up = rounded.grew;
  return F::from_fields(x.negative, x.exponent + F::bias + (rounded.value == 0), rounded.value | integer_bit);
}

// Rounds a number that is not zero. An unmasked overflow or underflow gives an Extended with its exponent wrapped by
// 24576, as the x87 delivers it; in the other formats it gives nothing of use, as they are never stored.
template <Format F>
F round_anywhere(Wide x, Environment& env);

template <Format F>
REX64_INLINE F round(Wide x, Environment& env) {
  if (is_well_in_range<F>(x)) [[likely]]
    return round_in_range<F>(x, env);
  Environment copy = env;  // So that the caller's can stay in registers.
  const F result = round_anywhere<F>(x, copy);
  env = copy;
  return result;
}

}  // namespace rex64::emu::fp
