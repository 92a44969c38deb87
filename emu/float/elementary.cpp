// Each function reduces its argument and sums a Taylor series in fixed point.
#include "emu/float/elementary.hpp"

#include <array>

namespace rex64::emu::fp {
namespace {

// A number in [0, 2), in units of 2^-127.
using Fixed = u128;
constexpr Fixed fixed_one = one.significand;

// The upper half of the product, short by at most 2.
constexpr u128 multiply_high(u128 a, u128 b) {
  return u128{high_half(a)} * high_half(b) + high_half(u128{high_half(a)} * u64(b)) +
         high_half(u128{u64(a)} * high_half(b));
}

constexpr Wide operator+(Wide a, Wide b) { return a.is_zero() ? b : b.is_zero() ? a : sum(a, b); }
constexpr Wide operator-(Wide a, Wide b) { return a + -b; }

constexpr Wide multiply(Wide a, Wide b) {
  return normalized(
      {multiply_high(a.significand, b.significand), a.exponent + b.exponent + 1, a.negative != b.negative});
}

// Long division in two digits, of which the second may be off by a few units.
constexpr Wide operator/(Wide a, Wide b) {
  const u64 divisor = high_half(b.significand);
  const u128 dividend = a.significand >> 1;
  const u64 first = u64(dividend / divisor);
  const i128 rest = i128(dividend - u128{first} * divisor - high_half(u128{first} * u64(b.significand)));
  const u128 second = (u128(rest < 0 ? -rest : rest) << 62) / divisor << 2;
  return normalized(
      {join(first, 0) + (rest < 0 ? -second : second), a.exponent - b.exponent, a.negative != b.negative});
}

constexpr Wide integer(i64 value) { return widen(from_integer(value)); }
constexpr Wide magnitude(Wide x) { return {x.significand, x.exponent, false}; }
constexpr Wide with_sign(Wide x, bool negative) { return {x.significand, x.exponent, negative}; }
constexpr Wide irrational(Wide x) { return {x.significand | !x.is_zero(), x.exponent, x.negative}; }

// The coefficients 1/first!, 1/(first + step)!, ...
template <int count>
constexpr std::array<Fixed, count> inverse_factorials(int first, int step) {
  std::array<Fixed, count> coefficients{};
  Fixed value = fixed_one;
  for (int i = 0, n = 1; i < count; ++i) {
    while (n < first + i * step) value /= ++n;
    coefficients[i] = value;
  }
  return coefficients;
}

// The coefficients 1, 1/3, 1/5, ...
template <int count>
constexpr std::array<Fixed, count> inverse_odd_numbers = [] {
  std::array<Fixed, count> coefficients{};
  for (int i = 0; i < count; ++i) coefficients[i] = fixed_one / (2 * i + 1);
  return coefficients;
}();

// c[0] + c[1] x + c[2] x^2 + ..., for |x| < 1 and decreasing coefficients.
template <size_t count>
constexpr Wide polynomial(const std::array<Fixed, count>& c, Wide x) {
  const u128 fraction = x.is_zero() ? 0 : shift_right_sticky(x.significand, -1 - x.exponent);
  Fixed total = c.back();
  for (size_t i = count - 1; i-- > 0;) {
    const Fixed term = multiply_high(total, fraction);
    total = x.negative ? c[i] - term : c[i] + term;
  }
  // However small x is, the sum must lie on the right side of c[0], by more than later truncations take away.
  constexpr Fixed nudge = 256;
  return normalized({x.negative ? total - nudge : total + nudge, 0});
}

// log2((1 + z) / (1 - z)), for |z| < 0.18.
Wide log2_of_ratio(Wide z) { return (z * log2_e * polynomial(inverse_odd_numbers<17>, z * z)).times_two_to(1); }

template <int terms>
constexpr Wide arctangent_series(Wide z) {
  return multiply(z, polynomial(inverse_odd_numbers<terms>, -multiply(z, z)));
}

// atan(i / 16), built from atan((i + 1) / 16) - atan(i / 16) = atan(16 / (256 + i (i + 1))).
constexpr std::array<Wide, 17> arctangents_of_sixteenths = [] {
  std::array<Wide, 17> angles{};
  for (int i = 0; i < 16; ++i)
    angles[i + 1] = angles[i] + arctangent_series<16>(integer(16) / integer(256 + i * (i + 1)));
  return angles;
}();

// For 0 < y <= x.
Wide arctangent_in_first_octant(Wide y, Wide x) {
  const Wide slope = y / x;
  const int sixteenths = slope.exponent < -5 ? 0 : int((high_half(slope.significand) >> (58 - slope.exponent)) + 1) / 2;
  if (sixteenths == 0) return arctangent_series<9>(slope);
  const Wide nearest = integer(sixteenths).times_two_to(-4);
  return arctangents_of_sixteenths[sixteenths] + arctangent_series<9>((slope - nearest) / (one + slope * nearest));
}

// |x| = quarter_turns * pi/2 + angle, with |angle| <= pi/4.
struct Reduced {
  Wide angle;
  u64 quarter_turns;
};

Reduced reduce(Number x) {
  if (x.exponent < -1) return {magnitude(widen(x)), 0};
  constexpr u128 half_pi = pi.significand >> 62;  // Like `scaled`, in units of 2^-65.
  const u128 scaled = u128{x.significand} << (x.exponent + 2);
  const u64 turns = u64(scaled / half_pi);
  const u128 rest = scaled - turns * half_pi;
  const bool beyond_half = rest > half_pi / 2;
  return {normalized({beyond_half ? half_pi - rest : rest, 62, beyond_half}), turns + beyond_half};
}

Wide sine_of(Wide angle, u64 quarter_turns) {
  static constexpr auto sine_coefficients = inverse_factorials<12>(1, 2);
  static constexpr auto cosine_coefficients = inverse_factorials<13>(0, 2);
  const Wide x = -(angle * angle);
  const Wide value = quarter_turns & 1 ? polynomial(cosine_coefficients, x) : angle * polynomial(sine_coefficients, x);
  return quarter_turns & 2 ? -value : value;
}

}  // namespace

Wide operator*(Wide a, Wide b) { return multiply(a, b); }

Wide exp2_minus_1(Wide x) {
  static constexpr auto coefficients = inverse_factorials<22>(1, 1);
  const Wide power = x * ln_2;
  return irrational(power * polynomial(coefficients, power));
}

Wide log2(Wide x) {
  const bool above_root_2 = high_half(x.significand) > 0xb504'f333'f9de'6484;
  const i32 whole = x.exponent + above_root_2;
  if (x.significand == fixed_one) return integer(whole);
  const Wide near_one = x.times_two_to(-whole);
  return irrational(integer(whole) + log2_of_ratio((near_one - one) / (near_one + one)));
}

Wide log2_of_1_plus(Wide x) {
  if (x.exponent >= -2) return log2(one + x);
  return irrational(log2_of_ratio(x / (integer(2) + x)));
}

Wide arctangent(Wide y, Wide x) {
  const bool steep = !(magnitude(y) - magnitude(x)).negative;
  const Wide angle = steep ? pi.times_two_to(-1) - arctangent_in_first_octant(magnitude(x), magnitude(y))
                           : arctangent_in_first_octant(magnitude(y), magnitude(x));
  return irrational(with_sign(x.negative ? pi - angle : angle, y.negative));
}

Wide sine(Number x) {
  const auto [angle, quarter_turns] = reduce(x);
  return irrational(sine_of(angle, quarter_turns + (x.negative ? 2 : 0)));
}

Wide cosine(Number x) {
  const auto [angle, quarter_turns] = reduce(x);
  return irrational(sine_of(angle, quarter_turns + 1));
}

Wide tangent(Number x) {
  if (x.exponent < -40) return irrational(widen(x));  // Just above x, which the division could not tell.
  const auto [angle, quarter_turns] = reduce(x);
  return irrational(sine_of(angle, quarter_turns + (x.negative ? 2 : 0)) / sine_of(angle, quarter_turns + 1));
}

}  // namespace rex64::emu::fp
