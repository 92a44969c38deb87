// The rows of integer arithmetic and comparisons.
#include "emu/isa/vector/arithmetic.hpp"

namespace rex64::emu::vector {
namespace {

constexpr u32 common = also::mmx | also::memory;

constexpr auto arithmetic_twins = rows_of({
    {ZYDIS_MNEMONIC_PADDB, ZYDIS_MNEMONIC_VPADDB, binary<Add, u8, common>},
    {ZYDIS_MNEMONIC_PADDW, ZYDIS_MNEMONIC_VPADDW, binary<Add, u16, common>},
    {ZYDIS_MNEMONIC_PADDD, ZYDIS_MNEMONIC_VPADDD, binary<Add, u32, common>},
    {ZYDIS_MNEMONIC_PADDQ, ZYDIS_MNEMONIC_VPADDQ, binary<Add, u64, common>},
    {ZYDIS_MNEMONIC_PSUBB, ZYDIS_MNEMONIC_VPSUBB, binary<Subtract, u8, also::mmx>},
    {ZYDIS_MNEMONIC_PSUBW, ZYDIS_MNEMONIC_VPSUBW, binary<Subtract, u16, also::mmx>},
    {ZYDIS_MNEMONIC_PSUBD, ZYDIS_MNEMONIC_VPSUBD, binary<Subtract, u32, common>},
    {ZYDIS_MNEMONIC_PSUBQ, ZYDIS_MNEMONIC_VPSUBQ, binary<Subtract, u64, also::mmx>},
    {ZYDIS_MNEMONIC_PADDSB, ZYDIS_MNEMONIC_VPADDSB, binary<AddSaturated, i8, also::mmx>},
    {ZYDIS_MNEMONIC_PADDSW, ZYDIS_MNEMONIC_VPADDSW, binary<AddSaturated, i16, also::mmx>},
    {ZYDIS_MNEMONIC_PADDUSB, ZYDIS_MNEMONIC_VPADDUSB, binary<AddSaturated, u8, also::mmx>},
    {ZYDIS_MNEMONIC_PADDUSW, ZYDIS_MNEMONIC_VPADDUSW, binary<AddSaturated, u16, also::mmx>},
    {ZYDIS_MNEMONIC_PSUBSB, ZYDIS_MNEMONIC_VPSUBSB, binary<SubtractSaturated, i8, also::mmx>},
    {ZYDIS_MNEMONIC_PSUBSW, ZYDIS_MNEMONIC_VPSUBSW, binary<SubtractSaturated, i16, also::mmx>},
    {ZYDIS_MNEMONIC_PSUBUSB, ZYDIS_MNEMONIC_VPSUBUSB, binary<SubtractSaturated, u8, also::mmx>},
    {ZYDIS_MNEMONIC_PSUBUSW, ZYDIS_MNEMONIC_VPSUBUSW, binary<SubtractSaturated, u16, also::mmx>},
    {ZYDIS_MNEMONIC_PHADDW, ZYDIS_MNEMONIC_VPHADDW, binary<Horizontal<Add>, u16, also::mmx>},
    {ZYDIS_MNEMONIC_PHADDD, ZYDIS_MNEMONIC_VPHADDD, binary<Horizontal<Add>, u32, also::mmx>},
    {ZYDIS_MNEMONIC_PHADDSW, ZYDIS_MNEMONIC_VPHADDSW, binary<Horizontal<AddSaturated>, i16, also::mmx>},
    {ZYDIS_MNEMONIC_PHSUBW, ZYDIS_MNEMONIC_VPHSUBW, binary<Horizontal<Subtract>, u16, also::mmx>},
    {ZYDIS_MNEMONIC_PHSUBD, ZYDIS_MNEMONIC_VPHSUBD, binary<Horizontal<Subtract>, u32, also::mmx>},
    {ZYDIS_MNEMONIC_PHSUBSW, ZYDIS_MNEMONIC_VPHSUBSW, binary<Horizontal<SubtractSaturated>, i16, also::mmx>},
    {ZYDIS_MNEMONIC_PAVGB, ZYDIS_MNEMONIC_VPAVGB, binary<Average, u8, also::mmx>},
    {ZYDIS_MNEMONIC_PAVGW, ZYDIS_MNEMONIC_VPAVGW, binary<Average, u16, also::mmx>},

    {ZYDIS_MNEMONIC_PABSB, ZYDIS_MNEMONIC_VPABSB, unary<Absolute, u8, also::mmx>},
    {ZYDIS_MNEMONIC_PABSW, ZYDIS_MNEMONIC_VPABSW, unary<Absolute, u16, also::mmx>},
    {ZYDIS_MNEMONIC_PABSD, ZYDIS_MNEMONIC_VPABSD, unary<Absolute, u32, also::mmx>},
    {ZYDIS_MNEMONIC_PSIGNB, ZYDIS_MNEMONIC_VPSIGNB, binary<ApplySign, u8, also::mmx>},
    {ZYDIS_MNEMONIC_PSIGNW, ZYDIS_MNEMONIC_VPSIGNW, binary<ApplySign, u16, also::mmx>},
    {ZYDIS_MNEMONIC_PSIGND, ZYDIS_MNEMONIC_VPSIGND, binary<ApplySign, u32, also::mmx>},

    {ZYDIS_MNEMONIC_PMULLW, ZYDIS_MNEMONIC_VPMULLW, binary<Multiply, u16, also::mmx>},
    {ZYDIS_MNEMONIC_PMULLD, ZYDIS_MNEMONIC_VPMULLD, binary<Multiply, u32, also::memory>},
    {ZYDIS_MNEMONIC_PMULHW, ZYDIS_MNEMONIC_VPMULHW, binary<MultiplyHigh<i32>, i16, also::mmx>},
    {ZYDIS_MNEMONIC_PMULHUW, ZYDIS_MNEMONIC_VPMULHUW, binary<MultiplyHigh<u32>, u16, also::mmx>},
    {ZYDIS_MNEMONIC_PMULHRSW, ZYDIS_MNEMONIC_VPMULHRSW, binary<MultiplyHighRounded, i16, also::mmx>},
    {ZYDIS_MNEMONIC_PMULDQ, ZYDIS_MNEMONIC_VPMULDQ, binary<MultiplyLowParts, i64>},
    {ZYDIS_MNEMONIC_PMULUDQ, ZYDIS_MNEMONIC_VPMULUDQ, binary<MultiplyLowParts, u64, common>},
    {ZYDIS_MNEMONIC_PMADDWD, ZYDIS_MNEMONIC_VPMADDWD, binary<MultiplyAddWords, i32, also::mmx>},
    {ZYDIS_MNEMONIC_PMADDUBSW, ZYDIS_MNEMONIC_VPMADDUBSW, binary<MultiplyAddBytes, i16, also::mmx>},
    {ZYDIS_MNEMONIC_PSADBW, ZYDIS_MNEMONIC_VPSADBW, binary<SumOfDistances, u8, also::mmx>},
    {ZYDIS_MNEMONIC_MPSADBW, ZYDIS_MNEMONIC_VMPSADBW, binary<SlidingDistances, u8, also::nothing, Imm<u8>>},

    {ZYDIS_MNEMONIC_PMINUB, ZYDIS_MNEMONIC_VPMINUB, binary<Minimum, u8, common>},
    {ZYDIS_MNEMONIC_PMINUW, ZYDIS_MNEMONIC_VPMINUW, binary<Minimum, u16>},
    {ZYDIS_MNEMONIC_PMINUD, ZYDIS_MNEMONIC_VPMINUD, binary<Minimum, u32>},
    {ZYDIS_MNEMONIC_PMINSB, ZYDIS_MNEMONIC_VPMINSB, binary<Minimum, i8>},
    {ZYDIS_MNEMONIC_PMINSW, ZYDIS_MNEMONIC_VPMINSW, binary<Minimum, i16, also::mmx>},
    {ZYDIS_MNEMONIC_PMINSD, ZYDIS_MNEMONIC_VPMINSD, binary<Minimum, i32>},
    {ZYDIS_MNEMONIC_PMAXUB, ZYDIS_MNEMONIC_VPMAXUB, binary<Maximum, u8, also::mmx>},
    {ZYDIS_MNEMONIC_PMAXUW, ZYDIS_MNEMONIC_VPMAXUW, binary<Maximum, u16>},
    {ZYDIS_MNEMONIC_PMAXUD, ZYDIS_MNEMONIC_VPMAXUD, binary<Maximum, u32>},
    {ZYDIS_MNEMONIC_PMAXSB, ZYDIS_MNEMONIC_VPMAXSB, binary<Maximum, i8>},
    {ZYDIS_MNEMONIC_PMAXSW, ZYDIS_MNEMONIC_VPMAXSW, binary<Maximum, i16, also::mmx>},
    {ZYDIS_MNEMONIC_PMAXSD, ZYDIS_MNEMONIC_VPMAXSD, binary<Maximum, i32>},
    {ZYDIS_MNEMONIC_PHMINPOSUW, ZYDIS_MNEMONIC_VPHMINPOSUW, unary_xmm<MinimumAndPosition, u16, X<u16>>},

    {ZYDIS_MNEMONIC_PCMPEQB, ZYDIS_MNEMONIC_VPCMPEQB, binary<Equal, u8, common>},
    {ZYDIS_MNEMONIC_PCMPEQW, ZYDIS_MNEMONIC_VPCMPEQW, binary<Equal, u16, also::mmx>},
    {ZYDIS_MNEMONIC_PCMPEQD, ZYDIS_MNEMONIC_VPCMPEQD, binary<Equal, u32, common>},
    {ZYDIS_MNEMONIC_PCMPEQQ, ZYDIS_MNEMONIC_VPCMPEQQ, binary<Equal, u64>},
    {ZYDIS_MNEMONIC_PCMPGTB, ZYDIS_MNEMONIC_VPCMPGTB, binary<Greater, i8, also::mmx>},
    {ZYDIS_MNEMONIC_PCMPGTW, ZYDIS_MNEMONIC_VPCMPGTW, binary<Greater, i16, also::mmx>},
    {ZYDIS_MNEMONIC_PCMPGTD, ZYDIS_MNEMONIC_VPCMPGTD, binary<Greater, i32, also::mmx>},
    {ZYDIS_MNEMONIC_PCMPGTQ, ZYDIS_MNEMONIC_VPCMPGTQ, binary<Greater, i64>},
});

}  // namespace

void add_arithmetic(Catalog& catalog) { catalog.add(arithmetic_twins); }

}  // namespace rex64::emu::vector
