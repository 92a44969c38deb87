// The lane operations that compare. See compute.hpp for their members.
#pragma once

#include "emu/isa/float/compute.hpp"

namespace rex64::emu::simd {

// The second operand wins a tie, and when either is a NaN, even a signalling one.
template <fp::Order winning>
struct Extreme {
  REX64_INLINE static bool is_safe(auto a, auto b) { return are_ordinary(a, b); }
  REX64_INLINE static auto on_host(auto a, auto b) { return (winning == fp::Order::less ? a < b : a > b) ? a : b; }
  template <class F>
  static F in_software(Unit& unit, F a, F b) {
    const F winner = fp::compare(unit(a), unit(b), fp::Comparison::signalling, unit) == winning ? a : b;
    return unit(winner).is_zero() ? fp::zero<F>(winner.negative()) : winner;
  }
};
using Minimum = Extreme<fp::Order::less>;
using Maximum = Extreme<fp::Order::greater>;

// SSE has 8 predicates, and AVX 32.
template <u8 count>
struct Predicate {
  u8 immediate;

  // Bit i of each word says whether predicate i holds for less, equal, greater and unordered operands.
  bool holds(fp::Order order) const {
    constexpr u32 truth[] = {0x9696'9696, 0xa5a5'a5a5, 0xf0f0'f0f0, 0x8778'8778};
    return truth[u8(order)] >> immediate % count & 1;
  }
  fp::Comparison comparison() const { return fp::Comparison(0x9999'6666 >> immediate % count & 1); }

  REX64_INLINE static bool is_safe(auto a, auto b) { return are_ordinary(a, b); }
  template <class V>
  REX64_INLINE auto on_host(V a, V b) const {
    const auto where = [this](auto mask, fp::Order order) { return mask & -LaneOf<decltype(mask)>{holds(order)}; };
    return where(a < b, fp::Order::less) | where(a == b, fp::Order::equal) | where(a > b, fp::Order::greater);
  }
  template <class F>
  F in_software(Unit& unit, F a, F b) const {
    return {-typename F::Bits{holds(fp::compare(unit(a), unit(b), comparison(), unit))}};
  }
};

// COMISS and its kin.
template <fp::Comparison comparison>
struct CompareIntoFlags {
  REX64_INLINE static bool is_safe(auto a, auto b) { return are_ordinary(a, b); }
  REX64_INLINE static auto on_host(auto a, auto b) {
    return Vector<u32, 1>{(a[0] < b[0]) * flag::carry | (a[0] == b[0]) * flag::zero};
  }
  static u32 in_software(Unit& unit, auto a, auto b) {
    return flags_for(fp::compare(unit(a), unit(b), comparison, unit));
  }

  static void run(Machine auto& m, auto first, auto second) {
    const u32 status = compute(m, CompareIntoFlags{}, m.read(first), m.read(second))[0];
    if (!m.has_deferred()) m.flags.set_status(status);
  }
};

}  // namespace rex64::emu::simd
