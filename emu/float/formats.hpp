// The four floating-point formats of x86, and the unpacked form in which all of them are computed.
#pragma once

#include <bit>

#include "host/compiler.hpp"
#include "host/integers.hpp"

namespace rex64::emu::fp {

// Every format presents its significand in 64 bits, with the integer bit on top.
constexpr u64 integer_bit = u64{1} << 63;
constexpr u64 quiet_bit = u64{1} << 62;

// IEEE 754's interchange formats, whose integer bit is implicit.
template <class Storage, int significand_bits>
struct Binary {
  using Bits = Storage;
  static constexpr int width = 8 * sizeof(Bits);
  static constexpr int precision = significand_bits;
  static constexpr i32 special_exponent = (1 << (width - precision)) - 1;  // Of infinities and NaNs.
  static constexpr i32 bias = special_exponent / 2;

  Bits bits = 0;

  static constexpr Binary from_fields(bool negative, i32 biased_exponent, u64 significand) {
    return {Bits(u64{negative} << (width - 1) | u64(biased_exponent) << (precision - 1) |
                 significand << 1 >> (65 - precision))};
  }
  constexpr bool negative() const { return bits >> (width - 1); }
  constexpr i32 biased_exponent() const { return bits >> (precision - 1) & special_exponent; }
  constexpr u64 significand() const {
    return (u64{bits} << (64 - precision) & ~integer_bit) | (biased_exponent() ? integer_bit : 0);
  }
  bool operator==(const Binary&) const = default;
};

using Half = Binary<u16, 11>;
using Single = Binary<u32, 24>;
using Double = Binary<u64, 53>;

// The x87's 80 bits. The integer bit is stored, so it can contradict the exponent.
struct Extended {
  static constexpr int precision = 64;
  static constexpr i32 special_exponent = 0x7fff;
  static constexpr i32 bias = 0x3fff;

  u64 low = 0;
  u16 high = 0;

  static constexpr Extended from_fields(bool negative, i32 biased_exponent, u64 significand) {
    return {significand, u16(negative << 15 | biased_exponent)};
  }
  constexpr bool negative() const { return high >> 15; }
  constexpr i32 biased_exponent() const { return high & special_exponent; }
  constexpr u64 significand() const { return low; }
  bool operator==(const Extended&) const = default;
};

template <class F>
concept Format = requires { F::special_exponent; };

template <Format F>
constexpr F zero(bool negative) {
  return F::from_fields(negative, 0, 0);
}

template <Format F>
constexpr F infinity(bool negative) {
  return F::from_fields(negative, F::special_exponent, integer_bit);
}

template <Format F>
constexpr F two_to(int power) {
  return F::from_fields(false, F::bias + power, integer_bit);
}

// The NaN that a masked invalid operation gives.
template <Format F>
constexpr F indefinite = F::from_fields(true, F::special_exponent, integer_bit | quiet_bit);

template <Format F>
constexpr bool is_normal(F x) {
  return u32(x.biased_exponent() - 1) < F::special_exponent - 1 && (x.significand() & integer_bit);
}

// A value of any format.
struct Number {
  enum class Kind : u8 {
    zero,
    finite,  // And not zero.
    infinite,
    nan,
    unsupported,  // Unnormals, pseudo-infinities and pseudo-NaNs: 80-bit encodings that the 387 dropped.
  };

  // A finite number is significand * 2^(exponent - 63), with the integer bit set. A NaN keeps its payload here.
  u64 significand = 0;
  i32 exponent = 0;
  Kind kind = Kind::zero;
  bool negative = false;
  bool denormal = false;  // Using it raises the denormal-operand exception.

  constexpr bool is_zero() const { return kind == Kind::zero; }
  constexpr bool is_finite() const { return kind == Kind::finite; }
  constexpr bool is_infinite() const { return kind == Kind::infinite; }
  constexpr bool is_nan() const { return kind == Kind::nan; }
  constexpr bool is_unsupported() const { return kind == Kind::unsupported; }
  constexpr bool is_unordered() const { return kind >= Kind::nan; }
  constexpr bool is_signalling() const { return is_unsupported() || (is_nan() && !(significand & quiet_bit)); }

  // A NaN keeps its sign, as it does when it is subtracted.
  constexpr Number operator-() const { return {significand, exponent, kind, negative == is_nan(), denormal}; }

  // For the instructions that never report a denormal operand.
  constexpr Number unflagged() const { return {significand, exponent, kind, negative, false}; }
};

template <Format F>
REX64_INLINE constexpr Number unpack_normal(F x) {
  return {x.significand(), x.biased_exponent() - F::bias, Number::Kind::finite, x.negative()};
}

template <Format F>
REX64_INLINE constexpr Number unpack(F x, bool denormals_are_zero = false) {
  using enum Number::Kind;
  if (is_normal(x)) [[likely]]
    return unpack_normal(x);
  const u64 significand = x.significand();
  if (x.biased_exponent() != 0) {
    const auto kind = significand == integer_bit ? infinite : significand & integer_bit ? nan : unsupported;
    return {significand, 0, kind, x.negative()};
  }
  if (significand == 0 || denormals_are_zero) return {0, 0, zero, x.negative()};
  const int shift = std::countl_zero(significand);
  return {significand << shift, 1 - F::bias - shift, finite, x.negative(), true};
}

constexpr Number from_magnitude(bool negative, u64 magnitude) {
  if (magnitude == 0) return {0, 0, Number::Kind::zero, negative};
  const int shift = std::countl_zero(magnitude);
  return {magnitude << shift, 63 - shift, Number::Kind::finite, negative};
}

constexpr Number from_integer(i64 value) { return from_magnitude(value < 0, value < 0 ? 0 - u64(value) : u64(value)); }

}  // namespace rex64::emu::fp
