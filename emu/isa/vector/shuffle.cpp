// The rows of the instructions that rearrange lanes.
#include "emu/isa/vector/shuffle.hpp"

namespace rex64::emu::vector {
namespace {

template <class Function>
constexpr Family byte_shift{forms<Op<Update<Function>, X<u8>, Imm<u8>>>, vex_unary<Function, u8, Imm<u8>>};

template <class Lane>
constexpr Family blend_by_sign{forms<Op<Update<BlendBySign>, X<Lane>, X<Lane>, Implied<X<Lane>>>>,
                               forms<Op<Assign<BlendBySign>, VexX<Lane>, X<Lane>, X<Lane>, X<Lane>>,
                                     Op<Assign<BlendBySign>, Y<Lane>, Y<Lane>, Y<Lane>, Y<Lane>>>};

constexpr auto shuffle_twins = rows_of({
    {ZYDIS_MNEMONIC_PUNPCKLBW, ZYDIS_MNEMONIC_VPUNPCKLBW, binary<UnpackLow, u8, also::mmx>},
    {ZYDIS_MNEMONIC_PUNPCKLWD, ZYDIS_MNEMONIC_VPUNPCKLWD, binary<UnpackLow, u16, also::mmx>},
    {ZYDIS_MNEMONIC_PUNPCKLDQ, ZYDIS_MNEMONIC_VPUNPCKLDQ, binary<UnpackLow, u32, also::mmx>},
    {ZYDIS_MNEMONIC_PUNPCKLQDQ, ZYDIS_MNEMONIC_VPUNPCKLQDQ, binary<UnpackLow, u64>},
    {ZYDIS_MNEMONIC_UNPCKLPS, ZYDIS_MNEMONIC_VUNPCKLPS, binary<UnpackLow, u32>},
    {ZYDIS_MNEMONIC_UNPCKLPD, ZYDIS_MNEMONIC_VUNPCKLPD, binary<UnpackLow, u64>},
    {ZYDIS_MNEMONIC_PUNPCKHBW, ZYDIS_MNEMONIC_VPUNPCKHBW, binary<UnpackHigh, u8, also::mmx>},
    {ZYDIS_MNEMONIC_PUNPCKHWD, ZYDIS_MNEMONIC_VPUNPCKHWD, binary<UnpackHigh, u16, also::mmx>},
    {ZYDIS_MNEMONIC_PUNPCKHDQ, ZYDIS_MNEMONIC_VPUNPCKHDQ, binary<UnpackHigh, u32, also::mmx>},
    {ZYDIS_MNEMONIC_PUNPCKHQDQ, ZYDIS_MNEMONIC_VPUNPCKHQDQ, binary<UnpackHigh, u64>},
    {ZYDIS_MNEMONIC_UNPCKHPS, ZYDIS_MNEMONIC_VUNPCKHPS, binary<UnpackHigh, u32>},
    {ZYDIS_MNEMONIC_UNPCKHPD, ZYDIS_MNEMONIC_VUNPCKHPD, binary<UnpackHigh, u64>},
    {ZYDIS_MNEMONIC_MOVSLDUP, ZYDIS_MNEMONIC_VMOVSLDUP, unary<Rearrange<even_lanes_twice>, u32>},
    {ZYDIS_MNEMONIC_MOVSHDUP, ZYDIS_MNEMONIC_VMOVSHDUP, unary<Rearrange<odd_lanes_twice>, u32>},
    {ZYDIS_MNEMONIC_MOVDDUP, ZYDIS_MNEMONIC_VMOVDDUP, unary<Rearrange<even_lanes_twice>, u64>},

    {ZYDIS_MNEMONIC_PACKSSWB, ZYDIS_MNEMONIC_VPACKSSWB, binary<Pack<i8>, i16, also::mmx>},
    {ZYDIS_MNEMONIC_PACKSSDW, ZYDIS_MNEMONIC_VPACKSSDW, binary<Pack<i16>, i32, also::mmx>},
    {ZYDIS_MNEMONIC_PACKUSWB, ZYDIS_MNEMONIC_VPACKUSWB, binary<Pack<u8>, i16, also::mmx>},
    {ZYDIS_MNEMONIC_PACKUSDW, ZYDIS_MNEMONIC_VPACKUSDW, binary<Pack<u16>, i32>},

    {ZYDIS_MNEMONIC_PSHUFB, ZYDIS_MNEMONIC_VPSHUFB, binary<ShuffleBytes, u8, also::mmx | also::memory>},
    {ZYDIS_MNEMONIC_PSLLDQ, ZYDIS_MNEMONIC_VPSLLDQ, byte_shift<ShiftBytesLeft>},
    {ZYDIS_MNEMONIC_PSRLDQ, ZYDIS_MNEMONIC_VPSRLDQ, byte_shift<ShiftBytesRight>},
    {ZYDIS_MNEMONIC_PALIGNR, ZYDIS_MNEMONIC_VPALIGNR, binary<AlignRight, u8, also::mmx, Imm<u8>>},
    {ZYDIS_MNEMONIC_PSHUFD, ZYDIS_MNEMONIC_VPSHUFD, unary<Shuffle, u32, also::nothing, Imm<u8>>},
    {ZYDIS_MNEMONIC_PSHUFLW, ZYDIS_MNEMONIC_VPSHUFLW, unary<ShuffleWords<0>, u16, also::nothing, Imm<u8>>},
    {ZYDIS_MNEMONIC_PSHUFHW, ZYDIS_MNEMONIC_VPSHUFHW, unary<ShuffleWords<4>, u16, also::nothing, Imm<u8>>},
    {ZYDIS_MNEMONIC_SHUFPS, ZYDIS_MNEMONIC_VSHUFPS, binary<Shuffle, u32, also::nothing, Imm<u8>>},
    {ZYDIS_MNEMONIC_SHUFPD, ZYDIS_MNEMONIC_VSHUFPD, binary<Shuffle, u64, also::nothing, Imm<u8>>},

    {ZYDIS_MNEMONIC_PBLENDW, ZYDIS_MNEMONIC_VPBLENDW, binary<Blend, u16, also::nothing, Imm<u8>>},
    {ZYDIS_MNEMONIC_BLENDPS, ZYDIS_MNEMONIC_VBLENDPS, binary<Blend, u32, also::nothing, Imm<u8>>},
    {ZYDIS_MNEMONIC_BLENDPD, ZYDIS_MNEMONIC_VBLENDPD, binary<Blend, u64, also::nothing, Imm<u8>>},
    {ZYDIS_MNEMONIC_PBLENDVB, ZYDIS_MNEMONIC_VPBLENDVB, blend_by_sign<u8>},
    {ZYDIS_MNEMONIC_BLENDVPS, ZYDIS_MNEMONIC_VBLENDVPS, blend_by_sign<u32>},
    {ZYDIS_MNEMONIC_BLENDVPD, ZYDIS_MNEMONIC_VBLENDVPD, blend_by_sign<u64>},
});

constexpr auto by_indices = forms<Op<Assign<PermuteAcrossBlocks>, Y<u32>, Y<u32>, Y<u32>>>;
constexpr auto by_immediate = forms<Op<Assign<PermuteAcrossBlocks>, Y<u32>, Y<u32>, Imm<u8>>>;
constexpr auto by_blocks = forms<Op<Assign<PermuteBlocks>, Y<u64>, Y<u64>, Y<u64>, Imm<u8>>>;

constexpr Instruction singles[] = {
    {ZYDIS_MNEMONIC_PSHUFW, forms<Op<Assign<ShuffleWords<0>>, M<u16>, M<u16>, Imm<u8>>>},
    {ZYDIS_MNEMONIC_VPBLENDD, vex_binary<Blend, u32, Imm<u8>>},
    {ZYDIS_MNEMONIC_VPERMILPS, vex_unary<Shuffle, u32, Imm<u8>>},
    {ZYDIS_MNEMONIC_VPERMILPD, vex_unary<Shuffle, u64, Imm<u8>>},
    {ZYDIS_MNEMONIC_VPERMILPS, vex_binary<PermuteInBlocks, u32>},
    {ZYDIS_MNEMONIC_VPERMILPD, vex_binary<PermutePairs, u64>},
    {ZYDIS_MNEMONIC_VPERMD, by_indices},
    {ZYDIS_MNEMONIC_VPERMPS, by_indices},
    {ZYDIS_MNEMONIC_VPERMQ, by_immediate},
    {ZYDIS_MNEMONIC_VPERMPD, by_immediate},
    {ZYDIS_MNEMONIC_VPERM2F128, by_blocks},
    {ZYDIS_MNEMONIC_VPERM2I128, by_blocks},
};

}  // namespace

void add_shuffles(Catalog& catalog) {
  catalog.add(shuffle_twins);
  catalog.add(singles);
}

}  // namespace rex64::emu::vector
