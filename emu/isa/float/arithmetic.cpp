// Addition, subtraction, multiplication, division and square roots, and the approximate reciprocals.
#include "emu/isa/float/arithmetic.hpp"

#include "emu/isa/float/rows.hpp"

namespace rex64::emu::simd {
namespace {

// The manual allows these a relative error of 1.5 * 2^-12. They ignore MXCSR, and treat denormals as zero.
template <bool of_square_root>
struct Reciprocal {
  template <class V>
  static V flushed(V x) {
    return with_sign_of(x, magnitude(x) < std::numeric_limits<float>::min() ? V{} : magnitude(x));
  }

  static bool is_safe(auto a) { return none(of_square_root ? !(a >= 0) : !(magnitude(a) >= 0)); }
  static auto on_host(auto a) { return flushed(1 / (of_square_root ? square_root(flushed(a)) : flushed(a))); }
  static fp::Single in_software(Unit& /*unit*/, fp::Single a) {
    const fp::Number x = fp::unpack(a, true);
    fp::Environment unheard;
    if (x.is_nan()) return fp::convert<fp::Single>(x, unheard);
    if (of_square_root && x.negative && !x.is_zero()) return fp::indefinite<fp::Single>;
    return std::bit_cast<fp::Single>(on_host(std::bit_cast<Floats<1>>(a)));
  }
};

constexpr Instruction arithmetic_rows[] = {
    {ZYDIS_MNEMONIC_ADDSS, sse<Binary<Add>, Floats<1>>},
    {ZYDIS_MNEMONIC_ADDPS, sse<Binary<Add>, Floats<4>>},
    {ZYDIS_MNEMONIC_VADDSS, vex<Binary<Add>, Floats<1>>},
    {ZYDIS_MNEMONIC_VADDPS, vex_packed<Binary<Add>, float>},
    {ZYDIS_MNEMONIC_ADDSD, sse<Binary<Add>, Doubles<1>>},
    {ZYDIS_MNEMONIC_ADDPD, sse<Binary<Add>, Doubles<2>>},
    {ZYDIS_MNEMONIC_VADDSD, vex<Binary<Add>, Doubles<1>>},
    {ZYDIS_MNEMONIC_VADDPD, vex_packed<Binary<Add>, double>},

    {ZYDIS_MNEMONIC_SUBSS, sse<Binary<Subtract>, Floats<1>>},
    {ZYDIS_MNEMONIC_SUBPS, sse<Binary<Subtract>, Floats<4>>},
    {ZYDIS_MNEMONIC_VSUBSS, vex<Binary<Subtract>, Floats<1>>},
    {ZYDIS_MNEMONIC_VSUBPS, vex_packed<Binary<Subtract>, float>},
    {ZYDIS_MNEMONIC_SUBSD, sse<Binary<Subtract>, Doubles<1>>},
    {ZYDIS_MNEMONIC_SUBPD, sse<Binary<Subtract>, Doubles<2>>},
    {ZYDIS_MNEMONIC_VSUBSD, vex<Binary<Subtract>, Doubles<1>>},
    {ZYDIS_MNEMONIC_VSUBPD, vex_packed<Binary<Subtract>, double>},

    {ZYDIS_MNEMONIC_MULSS, sse<Binary<Multiply>, Floats<1>>},
    {ZYDIS_MNEMONIC_MULPS, sse<Binary<Multiply>, Floats<4>>},
    {ZYDIS_MNEMONIC_VMULSS, vex<Binary<Multiply>, Floats<1>>},
    {ZYDIS_MNEMONIC_VMULPS, vex_packed<Binary<Multiply>, float>},
    {ZYDIS_MNEMONIC_MULSD, sse<Binary<Multiply>, Doubles<1>>},
    {ZYDIS_MNEMONIC_MULPD, sse<Binary<Multiply>, Doubles<2>>},
    {ZYDIS_MNEMONIC_VMULSD, vex<Binary<Multiply>, Doubles<1>>},
    {ZYDIS_MNEMONIC_VMULPD, vex_packed<Binary<Multiply>, double>},

    {ZYDIS_MNEMONIC_DIVSS, sse<Binary<Divide>, Floats<1>>},
    {ZYDIS_MNEMONIC_DIVPS, sse<Binary<Divide>, Floats<4>>},
    {ZYDIS_MNEMONIC_VDIVSS, vex<Binary<Divide>, Floats<1>>},
    {ZYDIS_MNEMONIC_VDIVPS, vex_packed<Binary<Divide>, float>},
    {ZYDIS_MNEMONIC_DIVSD, sse<Binary<Divide>, Doubles<1>>},
    {ZYDIS_MNEMONIC_DIVPD, sse<Binary<Divide>, Doubles<2>>},
    {ZYDIS_MNEMONIC_VDIVSD, vex<Binary<Divide>, Doubles<1>>},
    {ZYDIS_MNEMONIC_VDIVPD, vex_packed<Binary<Divide>, double>},

    {ZYDIS_MNEMONIC_SQRTSS, sse<MergingUnary<SquareRoot>, Floats<1>>},
    {ZYDIS_MNEMONIC_SQRTPS, sse_unary<SquareRoot, Floats<4>>},
    {ZYDIS_MNEMONIC_VSQRTSS, vex<MergingUnary<SquareRoot>, Floats<1>>},
    {ZYDIS_MNEMONIC_VSQRTPS, vex_unary<SquareRoot, float>},
    {ZYDIS_MNEMONIC_SQRTSD, sse<MergingUnary<SquareRoot>, Doubles<1>>},
    {ZYDIS_MNEMONIC_SQRTPD, sse_unary<SquareRoot, Doubles<2>>},
    {ZYDIS_MNEMONIC_VSQRTSD, vex<MergingUnary<SquareRoot>, Doubles<1>>},
    {ZYDIS_MNEMONIC_VSQRTPD, vex_unary<SquareRoot, double>},

    {ZYDIS_MNEMONIC_RCPSS, sse<MergingUnary<Reciprocal<false>>, Floats<1>>},
    {ZYDIS_MNEMONIC_RCPPS, sse_unary<Reciprocal<false>, Floats<4>>},
    {ZYDIS_MNEMONIC_VRCPSS, vex<MergingUnary<Reciprocal<false>>, Floats<1>>},
    {ZYDIS_MNEMONIC_VRCPPS, vex_unary<Reciprocal<false>, float>},
    {ZYDIS_MNEMONIC_RSQRTSS, sse<MergingUnary<Reciprocal<true>>, Floats<1>>},
    {ZYDIS_MNEMONIC_RSQRTPS, sse_unary<Reciprocal<true>, Floats<4>>},
    {ZYDIS_MNEMONIC_VRSQRTSS, vex<MergingUnary<Reciprocal<true>>, Floats<1>>},
    {ZYDIS_MNEMONIC_VRSQRTPS, vex_unary<Reciprocal<true>, float>},
};

}  // namespace

void add_arithmetic(Catalog& catalog) { catalog.add(arithmetic_rows); }

}  // namespace rex64::emu::simd
