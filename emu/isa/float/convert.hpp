// The lane operations that convert and round. See compute.hpp for their members.
#pragma once

#include "emu/isa/float/compute.hpp"

namespace rex64::emu::simd {

struct Widen {
  REX64_INLINE static bool is_safe(auto a) { return are_ordinary(a); }
  REX64_INLINE static auto on_host(auto a) { return converted<double>(a); }
  static fp::Double in_software(Unit& unit, fp::Single a) { return fp::convert<fp::Double>(unit(a), unit); }
};

struct Narrow {
  REX64_INLINE static bool is_safe(auto a) { return are_zero_or_between<1 - fp::Single::bias, fp::Single::bias>(a); }
  REX64_INLINE static auto on_host(auto a) { return converted<float>(a); }
  REX64_INLINE static bool is_exact(auto result, auto a) { return none(converted<double>(result) != a); }
  static fp::Single in_software(Unit& unit, fp::Double a) { return fp::convert<fp::Single>(unit(a), unit); }
};

template <class Lane>
struct FromInteger {
  REX64_INLINE static bool is_safe(auto /*a*/) { return true; }
  REX64_INLINE static auto on_host(auto a) { return converted<Lane>(a); }
  REX64_INLINE static bool is_exact(auto result, auto /*a*/) {
    return none(magnitude(result) >= Lane(u64{1} << FormatOf<Lane>::precision));
  }
  static auto in_software(Unit& unit, i64 a) { return fp::convert<FormatOf<Lane>>(fp::from_integer(a), unit); }
};

template <class Integer, bool truncates>
struct ToInteger {
  template <class V>
  REX64_INLINE static bool is_safe(V a) {
    return none(!(magnitude(a) < LaneOf<V>(std::numeric_limits<Integer>::max())));
  }
  REX64_INLINE static auto on_host(auto a) { return converted<Integer>(truncates ? a : nearest_integer(a)); }
  template <class V>
  REX64_INLINE static bool is_exact(auto result, V a) {
    return none(converted<LaneOf<V>>(result) != a);
  }
  static Integer in_software(Unit& unit, auto a) {
    if (truncates) unit.rounding = fp::Rounding::toward_zero;
    return fp::to_integer<Integer>(unit(a), unit);
  }
};

// The immediate of ROUNDPS and VCVTPS2PH.
struct RoundingControl {
  u8 immediate;

  fp::Rounding rounding(fp::Rounding of_mxcsr = fp::Rounding::nearest) const {
    return immediate & 4 ? of_mxcsr : fp::Rounding(immediate & 3);
  }
  bool hides_inexact() const { return immediate & 8; }
};

struct Round {
  RoundingControl control;

  explicit Round(u8 immediate) : control{immediate} {}

  REX64_INLINE static bool is_safe(auto a) { return are_ordinary(a); }
  template <class V>
  REX64_INLINE V on_host(V a) const {
    V whole = nearest_integer(a);
    switch (control.rounding()) {
      case fp::Rounding::nearest:
        return whole;
      case fp::Rounding::down:
        return whole > a ? whole - 1 : whole;
      case fp::Rounding::up:
        return with_sign_of(a, whole < a ? whole + 1 : whole);
      default:
        whole = magnitude(whole);
        return with_sign_of(a, whole > magnitude(a) ? whole - 1 : whole);
    }
  }
  REX64_INLINE bool is_exact(auto whole, auto a) const { return control.hides_inexact() || none(whole != a); }
  template <class F>
  F in_software(Unit& unit, F a) const {
    unit.rounding = control.rounding(unit.rounding);
    const F whole = fp::round_to_integer<F>(unit(a).unflagged(), unit);
    if (control.hides_inexact()) unit.raised &= ~fp::exception::inexact;
    return whole;
  }
};

// A normal half becomes a float by moving its fields up and changing the exponent's bias.
constexpr int half_shift = fp::Single::precision - fp::Half::precision;
constexpr u32 half_rebias = fp::two_to<fp::Single>(-fp::Half::bias).bits;

// DAZ does not apply to halves, and nor does the denormal exception.
struct FromHalf {
  REX64_INLINE static bool is_safe(auto a) { return none((a & 0x7c00) == 0x7c00); }
  template <class V>
  REX64_INLINE static auto on_host(V a) {
    using Result = Floats<lane_count<V>>;
    const auto size = converted<i32>(a & 0x7fff);
    const auto normal = std::bit_cast<Result>((size << half_shift) + i32{half_rebias});
    return with_sign_of(std::bit_cast<Result>(converted<u32>(a) << 16),
                        size < 0x400 ? converted<float>(size) * 0x1p-24F : normal);
  }
  static fp::Single in_software(Unit& unit, fp::Half a) {
    return fp::convert<fp::Single>(fp::unpack(a).unflagged(), unit);
  }
};

// FTZ does not apply to halves.
struct ToHalf {
  RoundingControl control;

  explicit ToHalf(u8 immediate) : control{immediate} {}

  REX64_INLINE bool is_safe(auto a) const {
    return control.rounding() == fp::Rounding::nearest && are_zero_or_between<1 - fp::Half::bias, fp::Half::bias>(a);
  }
  REX64_INLINE static auto on_host(auto a) {
    const auto size = bits_of(magnitude(a));
    const auto rounded = (size - half_rebias + 0xfff + (size >> half_shift & 1)) >> half_shift;
    return converted<u16>((size == 0 ? size : rounded) | (bits_of(a) >> 16 & 0x8000));
  }
  REX64_INLINE static bool is_exact(auto /*result*/, auto a) { return none((bits_of(a) & 0x1fff) != 0); }
  fp::Half in_software(Unit& unit, fp::Single a) const {
    unit.rounding = control.rounding(unit.rounding);
    unit.flush_to_zero = false;
    return fp::convert<fp::Half>(unit(a), unit);
  }
};

}  // namespace rex64::emu::simd
