// The x87's own operations. The tables of special operands are in each instruction's page of the manual.
#include "emu/float/extended.hpp"

#include <algorithm>

#include "emu/float/elementary.hpp"
#include "emu/float/soft_float.hpp"

namespace rex64::emu::fp {
namespace {

Extended round_inexact(Wide x, Environment& env) {
  const Extended result = round<Extended>(x, env);
  // The processor does not notice when a transcendental function has an exact value.
  env.raise(exception::inexact | (result.biased_exponent() == 0 ? exception::underflow : 0));
  return result;
}

// y * logarithm, where a logarithm that is finite and not zero is `value`.
Extended times_logarithm(Number y, Number logarithm, Wide value, Environment& env) {
  if (!y.is_finite() || !logarithm.is_finite()) return multiply<Extended>(y, logarithm, env);
  note_denormals(env, y, logarithm);
  Wide result = widen(y) * value;
  result.significand |= u64(value.significand) != 0;
  return round_inexact(result, env);
}

Extended trigonometric(Wide (*function)(Number), Number x, Environment& env) {
  if (x.is_infinite()) return invalid<Extended>(env);
  if (!x.is_finite()) return convert<Extended>(x, env);
  note_denormals(env, x);
  return round_inexact(function(x), env);
}

constexpr Number number_one = from_integer(1);

}  // namespace

Remainder remainder(Number a, Number b, Rounding quotient_rounding, Environment& env) {
  if (a.is_unordered() || b.is_unordered()) return {propagate_nan<Extended>({a, b}, env)};
  if (a.is_infinite() || b.is_zero()) return {invalid<Extended>(env)};
  note_denormals(env, a, b);
  const i32 distance = a.exponent - b.exponent;
  if (a.is_zero() || b.is_infinite() || distance < -1) return {convert<Extended>(a, env)};

  // A partial step takes 32 to 63 bits of the quotient, and leaves a multiple of 32 to go.
  const bool partial = distance >= 64;
  const i32 bits = partial ? 32 + distance % 32 : distance;
  const u128 dividend = u128{a.significand} << (bits + 1);
  const u128 divisor = u128{b.significand} << 1;
  u64 whole = u64(dividend / divisor);
  Wide rest{dividend - whole * divisor, a.exponent - bits + 63, a.negative};
  if (!partial && quotient_rounding == Rounding::nearest && 2 * rest.significand + (whole & 1) > divisor) {
    rest = {divisor - rest.significand, rest.exponent, !a.negative};
    ++whole;
  }
  const Extended value = rest.is_zero() ? zero<Extended>(a.negative) : round<Extended>(normalized(rest), env);
  return {value, partial ? 0 : whole, partial};
}

Extended scale(Number a, Number b, Environment& env) {
  if (a.is_unordered() || b.is_unordered()) return propagate_nan<Extended>({a, b}, env);
  if (b.is_infinite()) return multiply<Extended>(a, b.negative ? Number{} : b, env);
  note_denormals(env, a, b);
  if (!a.is_finite() || b.exponent < 0) return convert<Extended>(a, env);
  constexpr i32 beyond_any_range = 20;
  const i32 power = i32(b.significand >> (63 - std::min(b.exponent, beyond_any_range)));
  return round<Extended>(widen(a).times_two_to(b.negative ? -power : power), env);
}

std::pair<Extended, Extended> extract(Number a, Environment& env) {
  if (a.is_finite()) {
    const Extended exponent = convert<Extended>(from_integer(std::exchange(a.exponent, 0)), env);
    return {exponent, convert<Extended>(a, env)};
  }
  const Extended same = convert<Extended>(a, env);
  if (a.is_zero()) env.raise(exception::divide_by_zero);
  return {a.is_unordered() ? same : infinity<Extended>(a.is_zero()), same};
}

Number from_decimal(const PackedDecimal& decimal) {
  u64 magnitude = 0;
  for (int i = 8; i >= 0; --i) magnitude = magnitude * 100 + (decimal[i] >> 4) * 10 + (decimal[i] & 15);
  return from_magnitude(decimal[9] >> 7, magnitude);
}

PackedDecimal to_decimal(Number a, Environment& env) {
  const auto magnitude = integer_magnitude(a, 999'999'999'999'999'999, env);
  if (!magnitude) return {0, 0, 0, 0, 0, 0, 0, 0xc0, 0xff, 0xff};
  PackedDecimal decimal{};
  u64 rest = *magnitude;
  for (int i = 0; i < 9; ++i, rest /= 100) decimal[i] = u8(rest / 10 % 10 << 4 | rest % 10);
  decimal[9] = a.negative << 7;
  return decimal;
}

Extended f2xm1(Number x, Environment& env) {
  if (x.is_infinite() && x.negative) return convert<Extended>(-number_one, env);
  if (!x.is_finite()) return convert<Extended>(x, env);
  note_denormals(env, x);
  if (x.exponent < 0) return round_inexact(exp2_minus_1(widen(x)), env);
  // The manual leaves the result beyond 1 undefined, and processors return the operand.
  return round_inexact(order_of(x, -number_one) == Order::equal ? -one.times_two_to(-1) : widen(x), env);
}

Extended fyl2x(Number x, Number y, Environment& env) {
  if (x.is_unordered() || y.is_unordered()) return propagate_nan<Extended>({x, y}, env);
  if (x.is_zero()) {
    if (y.is_finite()) env.raise(exception::divide_by_zero);
    return y.is_zero() ? invalid<Extended>(env) : infinity<Extended>(!y.negative);
  }
  if (x.negative) return invalid<Extended>(env);
  if (x.is_infinite()) return multiply<Extended>(x, y, env);
  if (order_of(x, number_one) == Order::equal) return multiply<Extended>(Number{}, y, env);
  x.negative = x.exponent < 0;
  return times_logarithm(y, x, log2({widen(x).significand, x.exponent}), env);
}

Extended fyl2xp1(Number x, Number y, Environment& env) {
  if (x.is_unordered() || y.is_unordered()) return propagate_nan<Extended>({x, y}, env);
  if (x.is_infinite() && x.negative) return invalid<Extended>(env);
  if (!x.is_finite() || !y.is_finite()) return multiply<Extended>(x, y, env);
  // The manual leaves the result undefined where there is no logarithm, and processors return the operand.
  if (x.negative && x.exponent >= 0) {
    note_denormals(env, y);
    return round_inexact(widen(x), env);
  }
  return times_logarithm(y, x, log2_of_1_plus(widen(x)), env);
}

Extended fpatan(Number x, Number y, Environment& env) {
  if (x.is_unordered() || y.is_unordered()) return propagate_nan<Extended>({x, y}, env);
  note_denormals(env, x, y);
  if (x.is_finite() && y.is_finite()) return round_inexact(arctangent(widen(y), widen(x)), env);
  const bool on_x_axis = y.is_zero() || (y.is_finite() && x.is_infinite());
  const int eighth_turns = on_x_axis ? (x.negative ? 4 : 0) : x.is_infinite() ? (x.negative ? 3 : 1) : 2;
  if (eighth_turns == 0) return zero<Extended>(y.negative);
  return round_inexact(pi.times_two_to(-2) * widen(from_magnitude(y.negative, eighth_turns)), env);
}

Extended fsin(Number x, Environment& env) { return trigonometric(sine, x, env); }

Extended fcos(Number x, Environment& env) {
  return x.is_zero() ? convert<Extended>(number_one, env) : trigonometric(cosine, x, env);
}

Extended fptan(Number x, Environment& env) { return trigonometric(tangent, x, env); }

}  // namespace rex64::emu::fp
