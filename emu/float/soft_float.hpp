// IEEE 754's operations with x86's choices, in integer arithmetic. The operands have any format; the result has F.
#pragma once

#include <initializer_list>
#include <limits>
#include <optional>

#include "emu/float/rounding.hpp"

namespace rex64::emu::fp {

template <Format F>
F invalid(Environment& env) {
  env.raise(exception::invalid);
  return indefinite<F>;
}

// The result when an operand is unordered. SSE passes on the first NaN, and the x87 the one with the larger payload.
template <Format F>
F propagate_nan(std::initializer_list<Number> operands, Environment& env) {
  Number chosen;
  for (const Number& x : operands) {
    if (x.is_unsupported()) return invalid<F>(env);
    if (!x.is_nan()) continue;
    if (x.is_signalling()) env.raise(exception::invalid);
    const bool larger = x.significand == chosen.significand ? !x.negative : x.significand > chosen.significand;
    if (std::is_same_v<F, Extended> ? larger : !chosen.is_nan()) chosen = x;
  }
  return F::from_fields(chosen.negative, F::special_exponent, chosen.significand | quiet_bit);
}

// NaNs, invalid operations and division by zero take precedence over this exception, so it is noted after them.
template <class... Numbers>
constexpr void note_denormals(Environment& env, Numbers... operands) {
  if ((operands.denormal || ...)) env.raise(exception::denormal);
}

template <Format F>
F convert(Number a, Environment& env) {
  if (a.is_unordered()) return propagate_nan<F>({a}, env);
  if (a.is_infinite()) return infinity<F>(a.negative);
  if (a.is_zero()) return zero<F>(a.negative);
  note_denormals(env, a);
  return round<F>(widen(a), env);
}

// Zero, when it is the sum of two opposite numbers.
template <Format F>
constexpr F cancelled(const Environment& env) {
  return zero<F>(env.rounding == Rounding::down);
}

template <Format F>
F round_sum(Wide a, Wide b, Environment& env) {
  const Wide total = sum(a, b);
  return total.is_zero() ? cancelled<F>(env) : round<F>(total, env);
}

template <Format F>
F add(Number a, Number b, Environment& env) {
  if (a.is_unordered() || b.is_unordered()) return propagate_nan<F>({a, b}, env);
  note_denormals(env, a, b);
  if (a.is_finite() && b.is_finite()) return round_sum<F>(widen(a), widen(b), env);
  if (a.kind == b.kind && a.negative != b.negative) return a.is_zero() ? cancelled<F>(env) : invalid<F>(env);
  return convert<F>(a.is_infinite() || b.is_zero() ? a : b, env);
}

template <Format F>
F subtract(Number a, Number b, Environment& env) {
  return add<F>(a, -b, env);
}

template <Format F>
F multiply(Number a, Number b, Environment& env) {
  if (a.is_unordered() || b.is_unordered()) return propagate_nan<F>({a, b}, env);
  note_denormals(env, a, b);
  if (a.is_finite() && b.is_finite()) return round<F>(product(a, b), env);
  const bool negative = a.negative != b.negative;
  if (!a.is_infinite() && !b.is_infinite()) return zero<F>(negative);
  return a.is_zero() || b.is_zero() ? invalid<F>(env) : infinity<F>(negative);
}

template <Format F>
F divide(Number a, Number b, Environment& env) {
  if (a.is_unordered() || b.is_unordered()) return propagate_nan<F>({a, b}, env);
  const bool negative = a.negative != b.negative;
  if (a.is_finite() && b.is_zero()) {
    env.raise(exception::divide_by_zero);
    return infinity<F>(negative);
  }
  note_denormals(env, a, b);
  if (a.kind == b.kind) return a.is_finite() ? round<F>(quotient(a, b), env) : invalid<F>(env);
  return a.is_infinite() ? infinity<F>(negative) : zero<F>(negative);
}

template <Format F>
F square_root(Number a, Environment& env) {
  if (a.is_unordered() || a.is_zero()) return convert<F>(a, env);
  if (a.negative) return invalid<F>(env);
  note_denormals(env, a);
  return a.is_infinite() ? infinity<F>(false) : round<F>(root(a), env);
}

// a * b + c, rounded once.
template <Format F>
F multiply_add(Number a, Number b, Number c, Environment& env) {
  static_assert(F::precision < 64, "sum() needs spare bits below the product");
  if (a.is_unordered() || b.is_unordered() || c.is_unordered()) return propagate_nan<F>({a, b, c}, env);
  const bool negative = a.negative != b.negative;
  const bool vanishes = a.is_zero() || b.is_zero();
  const bool infinite = a.is_infinite() || b.is_infinite();
  if (infinite && (vanishes || (c.is_infinite() && c.negative != negative))) return invalid<F>(env);
  note_denormals(env, a, b, c);
  if (infinite) return infinity<F>(negative);
  if (vanishes || c.is_infinite()) return add<F>(from_magnitude(negative, 0), c, env);
  return c.is_zero() ? round<F>(product(a, b), env) : round_sum<F>(product(a, b), widen(c), env);
}

enum class Order : u8 { less, equal, greater, unordered };

// Precondition: neither is unordered.
REX64_INLINE constexpr Order order_of(Number a, Number b) {
  if (a.is_zero() && b.is_zero()) return Order::equal;
  if (a.negative != b.negative) return a.negative ? Order::less : Order::greater;
  if (a.kind == b.kind && a.exponent == b.exponent && a.significand == b.significand) return Order::equal;
  const bool smaller = a.kind != b.kind           ? a.kind < b.kind
                       : a.exponent != b.exponent ? a.exponent < b.exponent
                                                  : a.significand < b.significand;
  return smaller != a.negative ? Order::less : Order::greater;
}

// Whether a quiet NaN makes a comparison invalid.
enum class Comparison : bool { quiet, signalling };

REX64_INLINE constexpr Order compare(Number a, Number b, Comparison comparison, Environment& env) {
  if (a.is_unordered() || b.is_unordered()) {
    if (comparison == Comparison::signalling || a.is_signalling() || b.is_signalling()) env.raise(exception::invalid);
    return Order::unordered;
  }
  note_denormals(env, a, b);
  return order_of(a, b);
}

// Precondition: a is zero, or finite and below 2^64.
REX64_INLINE constexpr u64 round_magnitude(Number a, Environment& env) {
  const Rounded rounded =
      round_fixed(shift_right_sticky(widen(a).significand, 63 - a.exponent), a.negative, env.rounding);
  env.raise(rounded.inexact ? exception::inexact : 0);
  env.rounded_up = rounded.grew;
  return rounded.value;
}

template <Format F>
F round_to_integer(Number a, Environment& env) {
  if (!a.is_finite() || a.exponent >= F::precision - 1) return convert<F>(a, env);
  note_denormals(env, a);
  const Number whole = from_magnitude(a.negative, round_magnitude(a, env));
  return whole.is_zero() ? zero<F>(a.negative)
                         : F::from_fields(a.negative, whole.exponent + F::bias, whole.significand);
}

// The magnitude of the integer that a rounds to, or nothing, and only the invalid exception, when that exceeds `limit`.
REX64_INLINE constexpr std::optional<u64> integer_magnitude(Number a, u64 limit, Environment& env) {
  if (a.kind <= Number::Kind::finite && a.exponent < 64) {
    Environment attempt = env;
    if (const u64 magnitude = round_magnitude(a, attempt); magnitude <= limit) {
      env = attempt;
      return magnitude;
    }
  }
  env.raise(exception::invalid);
  return std::nullopt;
}

// What does not fit gives the "integer indefinite": the most negative value.
template <class Integer>
REX64_INLINE constexpr Integer to_integer(Number a, Environment& env) {
  using Limits = std::numeric_limits<Integer>;
  const auto magnitude = integer_magnitude(a, u64{Limits::max()} + a.negative, env);
  if (!magnitude) return Limits::min();
  return Integer(a.negative ? 0 - *magnitude : *magnitude);
}

}  // namespace rex64::emu::fp
