// Conversions between formats and integers, and rounding to whole numbers.
#include "emu/isa/float/convert.hpp"

#include "emu/isa/float/rows.hpp"

namespace rex64::emu::simd {
namespace {

template <std::size_t count>
using Ints = Vector<i32, count>;
template <std::size_t count>
using Halves = Vector<u16, count>;

using Nearest = ToInteger<i32, false>;
using Truncate = ToInteger<i32, true>;

template <class Definition, class... Leading>
constexpr auto& from_gpr =
    forms<Op<Definition, Leading..., Reg<Ints<1>>>, Op<Definition, Leading..., Reg<Vector<i64, 1>>>,
          Op<Definition, Leading..., Mem<Ints<1>>>, Op<Definition, Leading..., Mem<Vector<i64, 1>>>>;
template <class Lane>
constexpr auto& sse_from_gpr = from_gpr<InPlace<MergingUnary<FromInteger<Lane>>>, Xmm<Lanes<Lane, 16>>>;
template <class Lane>
constexpr auto& vex_from_gpr = from_gpr<MergingUnary<FromInteger<Lane>>, VexXmm<Lanes<Lane, 16>>, Xmm<Lanes<Lane, 16>>>;

template <class V, bool truncates>
constexpr auto& to_gpr =
    joined<unary<ToInteger<i32, truncates>, Reg<u32>, V>, unary<ToInteger<i64, truncates>, Reg<u64>, V>>;

// With a source in memory, these do not enter MMX mode.
template <class Definition>
constexpr auto& from_mmx =
    forms<Op<Definition, Xmm<Ints<4>>, Mmx<Ints<2>>>, Op<Definition, Xmm<Ints<4>>, Mem<Ints<2>>>>;

// These enter it even if the conversion then faults.
template <class Operation>
struct IntoMmx {
  static void run(Machine auto& m, auto to, auto from) {
    m.cpu().x87.enter_mmx();
    Unary<Operation>::run(m, to, from);
  }
};
template <class Operation, class V>
constexpr auto& to_mmx = Taking<IntoMmx<Operation>, Mmx<Ints<2>>>::template source<V>;

template <class Operation, class Lane>
constexpr auto& vex_widening =
    joined<unary<Operation, VexXmm<Ints<4>>, Lanes<Lane, 8>>, unary<Operation, Ymm<Ints<8>>, Lanes<Lane, 16>>>;
template <class Operation>
constexpr auto& vex_narrowing =
    joined<unary<Operation, VexXmm<Ints<4>>, Doubles<2>>, unary<Operation, VexXmm<Ints<4>>, Doubles<4>>>;

template <std::size_t count>
constexpr auto& to_halves = forms<Op<Unary<ToHalf>, VexXmm<Halves<8>>, Source<Floats<count>>, Imm<u8>>,
                                  Op<Unary<ToHalf>, MutableMem<Halves<count>>, Source<Floats<count>>, Imm<u8>>>;

constexpr Instruction convert_rows[] = {
    {ZYDIS_MNEMONIC_CVTSS2SD, sse<MergingUnary<Widen>, Floats<1>>},
    {ZYDIS_MNEMONIC_CVTPS2PD, sse_unary<Widen, Floats<2>>},
    {ZYDIS_MNEMONIC_VCVTSS2SD, vex<MergingUnary<Widen>, Floats<1>>},
    {ZYDIS_MNEMONIC_VCVTPS2PD, vex_widening<Widen, float>},
    {ZYDIS_MNEMONIC_CVTSD2SS, sse<MergingUnary<Narrow>, Doubles<1>>},
    {ZYDIS_MNEMONIC_CVTPD2PS, sse_unary<Narrow, Doubles<2>>},
    {ZYDIS_MNEMONIC_VCVTSD2SS, vex<MergingUnary<Narrow>, Doubles<1>>},
    {ZYDIS_MNEMONIC_VCVTPD2PS, vex_narrowing<Narrow>},
    {ZYDIS_MNEMONIC_VCVTPH2PS, vex_widening<FromHalf, u16>},
    {ZYDIS_MNEMONIC_VCVTPS2PH, joined<to_halves<4>, to_halves<8>>},

    {ZYDIS_MNEMONIC_CVTSI2SS, sse_from_gpr<float>},
    {ZYDIS_MNEMONIC_CVTSI2SD, sse_from_gpr<double>},
    {ZYDIS_MNEMONIC_VCVTSI2SS, vex_from_gpr<float>},
    {ZYDIS_MNEMONIC_VCVTSI2SD, vex_from_gpr<double>},
    {ZYDIS_MNEMONIC_CVTDQ2PS, sse_unary<FromInteger<float>, Ints<4>>},
    {ZYDIS_MNEMONIC_CVTDQ2PD, sse_unary<FromInteger<double>, Ints<2>>},
    {ZYDIS_MNEMONIC_VCVTDQ2PS, vex_unary<FromInteger<float>, i32>},
    {ZYDIS_MNEMONIC_VCVTDQ2PD, vex_widening<FromInteger<double>, i32>},
    {ZYDIS_MNEMONIC_CVTPI2PS, from_mmx<InPlace<MergingUnary<FromInteger<float>>>>},
    {ZYDIS_MNEMONIC_CVTPI2PD, from_mmx<Unary<FromInteger<double>>>},

    {ZYDIS_MNEMONIC_CVTSS2SI, to_gpr<Floats<1>, false>},
    {ZYDIS_MNEMONIC_CVTSD2SI, to_gpr<Doubles<1>, false>},
    {ZYDIS_MNEMONIC_VCVTSS2SI, to_gpr<Floats<1>, false>},
    {ZYDIS_MNEMONIC_VCVTSD2SI, to_gpr<Doubles<1>, false>},
    {ZYDIS_MNEMONIC_CVTPS2DQ, sse_unary<Nearest, Floats<4>>},
    {ZYDIS_MNEMONIC_CVTPD2DQ, sse_unary<Nearest, Doubles<2>>},
    {ZYDIS_MNEMONIC_VCVTPS2DQ, vex_unary<Nearest, float>},
    {ZYDIS_MNEMONIC_VCVTPD2DQ, vex_narrowing<Nearest>},
    {ZYDIS_MNEMONIC_CVTPS2PI, to_mmx<Nearest, Floats<2>>},
    {ZYDIS_MNEMONIC_CVTPD2PI, to_mmx<Nearest, Doubles<2>>},

    {ZYDIS_MNEMONIC_CVTTSS2SI, to_gpr<Floats<1>, true>},
    {ZYDIS_MNEMONIC_CVTTSD2SI, to_gpr<Doubles<1>, true>},
    {ZYDIS_MNEMONIC_VCVTTSS2SI, to_gpr<Floats<1>, true>},
    {ZYDIS_MNEMONIC_VCVTTSD2SI, to_gpr<Doubles<1>, true>},
    {ZYDIS_MNEMONIC_CVTTPS2DQ, sse_unary<Truncate, Floats<4>>},
    {ZYDIS_MNEMONIC_CVTTPD2DQ, sse_unary<Truncate, Doubles<2>>},
    {ZYDIS_MNEMONIC_VCVTTPS2DQ, vex_unary<Truncate, float>},
    {ZYDIS_MNEMONIC_VCVTTPD2DQ, vex_narrowing<Truncate>},
    {ZYDIS_MNEMONIC_CVTTPS2PI, to_mmx<Truncate, Floats<2>>},
    {ZYDIS_MNEMONIC_CVTTPD2PI, to_mmx<Truncate, Doubles<2>>},

    {ZYDIS_MNEMONIC_ROUNDSS, sse<MergingUnary<Round>, Floats<1>, Imm<u8>>},
    {ZYDIS_MNEMONIC_ROUNDPS, sse_unary<Round, Floats<4>, Imm<u8>>},
    {ZYDIS_MNEMONIC_VROUNDSS, vex<MergingUnary<Round>, Floats<1>, Imm<u8>>},
    {ZYDIS_MNEMONIC_VROUNDPS, vex_unary<Round, float, Imm<u8>>},
    {ZYDIS_MNEMONIC_ROUNDSD, sse<MergingUnary<Round>, Doubles<1>, Imm<u8>>},
    {ZYDIS_MNEMONIC_ROUNDPD, sse_unary<Round, Doubles<2>, Imm<u8>>},
    {ZYDIS_MNEMONIC_VROUNDSD, vex<MergingUnary<Round>, Doubles<1>, Imm<u8>>},
    {ZYDIS_MNEMONIC_VROUNDPD, vex_unary<Round, double, Imm<u8>>},
};

}  // namespace

void add_convert(Catalog& catalog) { catalog.add(convert_rows); }

}  // namespace rex64::emu::simd
