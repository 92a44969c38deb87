// Arithmetic whose lanes differ or meet: alternating and horizontal sums, and dot products.
#include "emu/isa/float/arithmetic.hpp"
#include "emu/isa/float/rows.hpp"

namespace rex64::emu::simd {
namespace {

// The vector whose lane i is lane(i).
template <class V>
REX64_INLINE V generate(auto lane) {
  V result{};
#pragma GCC unroll 8
  for (std::size_t i = 0; i < lane_count<V>; ++i) result[i] = lane(i);
  return result;
}

// Lanes never meet across the two halves of a YMM register.
template <class V>
constexpr std::size_t lanes_per_half = 16 / sizeof(LaneOf<V>);

struct SubtractAndAdd {
  static void run(Machine auto& m, auto to, auto first, auto second) {
    deliver(m, to, compute(m, Add{}, m.read(first), negated<Negate::even>(m, m.read(second))));
  }
};

template <class Operation>
struct Horizontal {
  // The even or the odd lanes of a, then those of b.
  template <std::size_t parity, class V>
  static V alternate(V a, V b) {
    constexpr std::size_t n = lanes_per_half<V>;
    return generate<V>([&](std::size_t i) { return (i % n < n / 2 ? a : b)[i / n * n + 2 * i % n + parity]; });
  }

  static void run(Machine auto& m, auto to, auto first, auto second) {
    const auto a = m.read(first);
    const auto b = m.read(second);
    deliver(m, to, compute(m, Operation{}, alternate<0>(a, b), alternate<1>(a, b)));
  }
};

// Each step rounds and can fault. The immediate's upper half picks the products, and its lower half the results.
struct DotProduct {
  template <class V>
  static V picked(V x, u8 choice) {
    return generate<V>([&](std::size_t i) { return choice >> i % lanes_per_half<V> & 1 ? x[i] : 0; });
  }

  template <std::size_t distance, class V>
  static V add_pairs(Machine auto& m, V x) {
    return compute(m, Add{}, generate<V>([&](std::size_t i) { return x[i & ~distance]; }),
                   generate<V>([&](std::size_t i) { return x[i | distance]; }));
  }

  static void run(Machine auto& m, auto to, auto first, auto second, auto immediate) {
    const u8 choice = m.read(immediate);
    auto sums = add_pairs<1>(
        m, compute(m, Multiply{}, picked(m.read(first), choice >> 4), picked(m.read(second), choice >> 4)));
    if constexpr (lanes_per_half<decltype(sums)> == 4) sums = add_pairs<2>(m, sums);
    deliver(m, to, picked(sums, choice));
  }
};

constexpr Instruction horizontal_rows[] = {
    {ZYDIS_MNEMONIC_ADDSUBPS, sse<SubtractAndAdd, Floats<4>>},
    {ZYDIS_MNEMONIC_ADDSUBPD, sse<SubtractAndAdd, Doubles<2>>},
    {ZYDIS_MNEMONIC_VADDSUBPS, vex_packed<SubtractAndAdd, float>},
    {ZYDIS_MNEMONIC_VADDSUBPD, vex_packed<SubtractAndAdd, double>},
    {ZYDIS_MNEMONIC_HADDPS, sse<Horizontal<Add>, Floats<4>>},
    {ZYDIS_MNEMONIC_HADDPD, sse<Horizontal<Add>, Doubles<2>>},
    {ZYDIS_MNEMONIC_VHADDPS, vex_packed<Horizontal<Add>, float>},
    {ZYDIS_MNEMONIC_VHADDPD, vex_packed<Horizontal<Add>, double>},
    {ZYDIS_MNEMONIC_HSUBPS, sse<Horizontal<Subtract>, Floats<4>>},
    {ZYDIS_MNEMONIC_HSUBPD, sse<Horizontal<Subtract>, Doubles<2>>},
    {ZYDIS_MNEMONIC_VHSUBPS, vex_packed<Horizontal<Subtract>, float>},
    {ZYDIS_MNEMONIC_VHSUBPD, vex_packed<Horizontal<Subtract>, double>},
    {ZYDIS_MNEMONIC_DPPS, sse<DotProduct, Floats<4>, Imm<u8>>},
    {ZYDIS_MNEMONIC_DPPD, sse<DotProduct, Doubles<2>, Imm<u8>>},
    {ZYDIS_MNEMONIC_VDPPS, vex_packed<DotProduct, float, Imm<u8>>},
    {ZYDIS_MNEMONIC_VDPPD, vex<DotProduct, Doubles<2>, Imm<u8>>},
};

}  // namespace

void add_horizontal(Catalog& catalog) { catalog.add(horizontal_rows); }

}  // namespace rex64::emu::simd
