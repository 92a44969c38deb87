// The operations that only the x87 has. Precision control applies to none of them.
#pragma once

#include <array>
#include <utility>

#include "emu/float/rounding.hpp"

namespace rex64::emu::fp {

struct Remainder {
  Extended value;
  u64 quotient = 0;      // The low bits of its magnitude.
  bool partial = false;  // The exponents were too far apart for one step.
};

// FPREM rounds the quotient toward zero, and FPREM1 to nearest.
Remainder remainder(Number a, Number b, Rounding quotient_rounding, Environment& env);

// FSCALE: a * 2^trunc(b).
Extended scale(Number a, Number b, Environment& env);

// FXTRACT: the exponent and the significand.
std::pair<Extended, Extended> extract(Number a, Environment& env);

// Eighteen decimal digits, least significant first, and a sign byte.
using PackedDecimal = std::array<u8, 10>;
Number from_decimal(const PackedDecimal& decimal);
PackedDecimal to_decimal(Number a, Environment& env);

// The transcendental instructions, by their mnemonics. Where there are two operands, x is ST(0) and y is ST(1).
Extended f2xm1(Number x, Environment& env);
Extended fyl2x(Number x, Number y, Environment& env);
Extended fyl2xp1(Number x, Number y, Environment& env);
Extended fpatan(Number x, Number y, Environment& env);

// The next three are only for angles that are not too large.
constexpr bool is_angle_too_large(Number x) { return x.is_finite() && x.exponent >= 63; }
Extended fsin(Number x, Environment& env);
Extended fcos(Number x, Environment& env);
Extended fptan(Number x, Environment& env);

}  // namespace rex64::emu::fp
