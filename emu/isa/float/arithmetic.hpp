// The lane operations of SSE and AVX arithmetic. See compute.hpp for their members.
#pragma once

#include "emu/isa/float/compute.hpp"

namespace rex64::emu::simd {

struct Add {
  // Such numbers are multiples of the least normal number, and so is their sum.
  template <class V>
  REX64_INLINE static bool is_safe(V a, V b) {
    constexpr int limit = LaneFormat<V>::bias - LaneFormat<V>::precision;
    return are_zero_or_between<-limit, limit>(a, b);
  }
  REX64_INLINE static auto on_host(auto a, auto b) { return a + b; }
  REX64_INLINE static bool is_exact(auto sum, auto a, auto b) { return is_sum_exact(sum, a, b); }
  template <class F>
  static F in_software(Unit& unit, F a, F b) {
    return fp::add<F>(unit(a), unit(b), unit);
  }
};

struct Subtract {
  REX64_INLINE static bool is_safe(auto a, auto b) { return Add::is_safe(a, b); }
  REX64_INLINE static auto on_host(auto a, auto b) { return a - b; }
  REX64_INLINE static bool is_exact(auto difference, auto a, auto b) { return is_sum_exact(difference, a, -b); }
  template <class F>
  static F in_software(Unit& unit, F a, F b) {
    return fp::subtract<F>(unit(a), unit(b), unit);
  }
};

struct Multiply {
  REX64_INLINE static bool is_safe(auto a, auto b) { return are_moderate(a, b); }
  REX64_INLINE static auto on_host(auto a, auto b) { return a * b; }
  REX64_INLINE static bool is_exact(auto /*product*/, auto a, auto b) { return is_product_exact(a, b); }
  template <class F>
  static F in_software(Unit& unit, F a, F b) {
    return fp::multiply<F>(unit(a), unit(b), unit);
  }
};

struct Divide {
  REX64_INLINE static bool is_safe(auto a, auto b) { return are_moderate(a, b) && none(b == 0); }
  REX64_INLINE static auto on_host(auto a, auto b) { return a / b; }
  REX64_INLINE static bool is_exact(auto quotient, auto a, auto b) {
    return none(quotient * b != a) && is_product_exact(quotient, b);
  }
  template <class F>
  static F in_software(Unit& unit, F a, F b) {
    return fp::divide<F>(unit(a), unit(b), unit);
  }
};

struct SquareRoot {
  REX64_INLINE static bool is_safe(auto a) { return are_moderate(a) && none(a < 0); }
  REX64_INLINE static auto on_host(auto a) { return square_root(a); }
  REX64_INLINE static bool is_exact(auto root, auto a) { return Divide::is_exact(root, a, root); }
  template <class F>
  static F in_software(Unit& unit, F a) {
    return fp::square_root<F>(unit(a), unit);
  }
};

struct MultiplyAdd {
  REX64_INLINE static bool is_safe(auto a, auto b, auto c) { return are_moderate(a, b, c); }
  REX64_INLINE static auto on_host(auto a, auto b, auto c) { return multiply_add(a, b, c); }
  REX64_INLINE static bool is_exact(auto result, auto a, auto b, auto c) {
    return is_product_exact(a, b) && is_sum_exact(result, a * b, c);
  }
  template <class F>
  static F in_software(Unit& unit, F a, F b, F c) {
    return fp::multiply_add<F>(unit(a), unit(b), unit(c), unit);
  }
};

// Which lanes an instruction subtracts.
enum class Negate : u8 { none = 0, even = 1, odd = 2, all = 3 };

// A NaN keeps its sign when it is subtracted. The fast machine defers at any NaN, and so need not look.
template <Negate which, Machine M, class V>
REX64_INLINE V negated(M& /*m*/, V x) {
  if constexpr (which == Negate::none) return x;
  V result = -x;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < lane_count<V>; ++i) {
    if (!(u8(which) >> i % 2 & 1)) result[i] = x[i];
  }
  if constexpr (M::is_careful) return x == x ? result : x;  // NOLINT(misc-redundant-expression)
  return result;
}

// The digits of `order` number the operands that are the two factors and the addend.
template <int order, Negate product, Negate addend>
struct Fused {
  template <class Third>
  static void run(Machine auto& m, auto first, auto second, Third third) {
    using V = ValueOf<Third>;
    const auto whole = m.read(first);
    const V operands[] = {low_lanes<V>(whole), low_lanes<V>(m.read(second)), m.read(third)};
    const V a = negated<product>(m, operands[order / 100 - 1]);
    const V c = negated<addend>(m, operands[order % 10 - 1]);
    deliver(m, first, compute(m, MultiplyAdd{}, a, operands[order / 10 % 10 - 1], c), whole);
  }
};

}  // namespace rex64::emu::simd
