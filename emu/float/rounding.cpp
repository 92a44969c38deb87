// Rounding at the ends of a format's range: overflow, underflow and denormal results.
#include "emu/float/rounding.hpp"

namespace rex64::emu::fp {
namespace {

constexpr i32 exponent_wrap = 24576;

// The x87's response to an unmasked overflow or underflow. FSCALE can go so far that wrapping does not bring it back.
template <Format F>
F wrap(Wide x, bool overflowed, Environment& env) {
  const Wide wrapped = x.times_two_to(overflowed ? -exponent_wrap : exponent_wrap);
  const Rounded rounded = round_significand(x.significand, x.negative, precision_of<F>(env), env.rounding);
  const i32 biased = wrapped.exponent + F::bias + (rounded.value == 0);
  if (biased > 0 && biased < F::special_exponent) return round_in_range<F>(wrapped, env);
  if (rounded.inexact || std::is_same_v<F, Extended>) env.raise(exception::inexact);
  env.rounded_up = overflowed;
  return overflowed ? infinity<F>(x.negative) : zero<F>(x.negative);
}

template <Format F>
F overflow(Wide x, Environment& env) {
  env.raise(exception::overflow);
  if (!(env.masked & exception::overflow)) return wrap<F>(x, true, env);
  env.raise(exception::inexact);
  env.rounded_up = env.rounding == Rounding::nearest || env.rounding == (x.negative ? Rounding::down : Rounding::up);
  if (env.rounded_up) return infinity<F>(x.negative);
  return F::from_fields(x.negative, F::special_exponent - 1, ~u64{0} << (64 - precision_of<F>(env)));
}

template <Format F>
F underflow(Wide x, Environment& env) {
  if (!(env.masked & exception::underflow)) {
    env.raise(exception::underflow);
    return wrap<F>(x, false, env);
  }
  if (env.flush_to_zero) {
    env.raise(exception::underflow | exception::inexact);
    return zero<F>(x.negative);
  }
  const u128 denormal = shift_right_sticky(x.significand, 1 - F::bias - x.exponent);
  const Rounded rounded = round_significand(denormal, x.negative, precision_of<F>(env), env.rounding);
  if (rounded.inexact) env.raise(exception::underflow | exception::inexact);
  env.rounded_up = rounded.grew;
  return F::from_fields(x.negative, rounded.value >> 63, rounded.value);
}

}  // namespace

template <Format F>
F round_anywhere(Wide x, Environment& env) {
  // x86 judges both ends of the range after rounding as if the exponent had no bounds.
  const bool carries = round_significand(x.significand, x.negative, precision_of<F>(env), env.rounding).value == 0;
  const i32 biased = x.exponent + F::bias + carries;
  if (biased >= F::special_exponent) return overflow<F>(x, env);
  if (biased <= 0) return underflow<F>(x, env);
  return round_in_range<F>(x, env);
}

template Half round_anywhere<Half>(Wide, Environment&);
template Single round_anywhere<Single>(Wide, Environment&);
template Double round_anywhere<Double>(Wide, Environment&);
template Extended round_anywhere<Extended>(Wide, Environment&);

}  // namespace rex64::emu::fp
