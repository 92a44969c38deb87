// Instructions that rearrange lanes: unpacks, packs, shuffles, permutations and blends.
#include "emu/isa/vector/forms.hpp"

namespace rex64::emu::vector {
namespace {

constexpr u32 low_lanes_in_turn(u32 i, u32 n) { return i % 2 * n + i / 2; }
constexpr u32 high_lanes_in_turn(u32 i, u32 n) { return low_lanes_in_turn(i, n) + n / 2; }
constexpr u32 even_lanes_twice(u32 i, u32 /*n*/) { return i & ~1U; }
constexpr u32 odd_lanes_twice(u32 i, u32 /*n*/) { return i | 1; }
constexpr u32 half_of_each(u32 i, u32 n) { return i < n / 2 ? i : n + i; }

template <auto pick>
struct Rearrange {
  static auto of(auto a, auto b) { return shuffle_blocks<pick>(a, b); }
  static auto of(auto a) { return of(a, a); }
};
using UnpackLow = Rearrange<low_lanes_in_turn>;
using UnpackHigh = Rearrange<high_lanes_in_turn>;

template <class Narrow>
struct Pack {
  static auto of(auto a, auto b) {
    return for_each_block(a, b, [](auto low, auto high) { return saturate<Narrow>(concatenate(low, high)); });
  }
};

struct PermuteInBlocks {
  template <class V>
  REX64_INLINE static V of(V a, V indices) {
    if constexpr (sizeof(V) == 8) {  // Hosts permute 16 bytes at a time.
      return low_half(of(concatenate(a, a), concatenate(indices, indices)));
    } else {
      return for_each_block(a, indices,
                            [](auto block, auto picks) { return opaque_vector(permute(block, opaque_vector(picks))); });
    }
  }
};

// A negative index gives zero.
struct ShuffleBytes {
  template <class V>
  static V of(V a, V indices) {
    return is_negative(indices) ? V{} : PermuteInBlocks::of(a, indices);
  }
};

// The `size` bytes from `offset` on in each block, with zeroes for what lies outside it.
template <class V>
REX64_INLINE V slide(V value, int offset) {
  constexpr int size = lanes_in_block<V>;
  const V indices = lane_numbers<V>() % size + u8(std::clamp(offset, -size, size));
  return indices < size ? PermuteInBlocks::of(value, indices) : V{};
}

struct ShiftBytesLeft {
  static auto of(auto a, u8 count) { return slide(a, -count); }
};
struct ShiftBytesRight {
  static auto of(auto a, u8 count) { return slide(a, count); }
};
struct AlignRight {
  template <class V>
  REX64_INLINE static V of(V high, V low, u8 count) {
    return slide(low, count) | slide(high, count - int{lanes_in_block<V>});
  }
};

template <class Function>
constexpr Family byte_shift{forms<Op<Update<Function>, X<u8>, Imm<u8>>>, vex_unary<Function, u8, Imm<u8>>};

// The immediate as one index of `bits` bits for each lane. It repeats when there are more lanes.
template <class V, u32 bits>
REX64_INLINE V fields(u8 control) {
  return splat<V>(control) >> lane_numbers<V>() * bits % 8 & ((1 << bits) - 1);
}

// With two bits for each of four lanes, or one for each of two.
struct Shuffle {
  template <class V>
  static V of(V a, u8 control) {
    return PermuteInBlocks::of(a, fields<V, lanes_in_block<V> / 2>(control));
  }
  static auto of(auto a, auto b, u8 control) { return shuffle_blocks<half_of_each>(of(a, control), of(b, control)); }
};

// Shuffles the low or the high four words of each block, as pairs of bytes: hosts can permute those.
template <u16 first>
struct ShuffleWords {
  template <class V>
  static auto of(V a, u8 control) {
    const V own = lane_numbers<V>() % 8;
    const V chosen = splat<V>(control) * (splat<V>(64) >> own % 4 * 2) >> 6 & 3;
    const V indices = (own & 4) == first ? chosen + first : own;
    return PermuteInBlocks::of(as<u8>(a), as<u8>(indices * 0x0202 + 0x0100));
  }
};

// VPERMILPD takes its index from the second bit.
struct PermutePairs {
  static auto of(auto a, auto indices) { return PermuteInBlocks::of(a, indices >> 1); }
};

struct PermuteAcrossBlocks {
  using V = Lanes<u32, 32>;
  static V of(V indices, V a) { return permute(a, indices); }
  static V of(V a, u8 control) {
    const V half = lane_numbers<V>() % 2;
    return permute(a, (splat<V>(control) >> (lane_numbers<V>() - half)) * 2 + half);
  }
};

struct PermuteBlocks {
  using V = Lanes<u64, 32>;
  static V of(V a, V b, u8 control) {
    const auto choose = [&](u8 choice) {
      const V source = choice & 8 ? V{} : choice & 2 ? b : a;
      return choice & 1 ? high_half(source) : low_half(source);
    };
    return concatenate(choose(control), choose(control >> 4));
  }
};

struct Blend {
  template <class V>
  static V of(V a, V b, u8 control) {
    return (splat<V>(control) & splat<V>(1) << lane_numbers<V>() % 8) == 0 ? a : b;
  }
};

struct BlendBySign {
  static auto of(auto a, auto b, auto mask) { return is_negative(mask) ? b : a; }
};

template <class Lane>
constexpr Family blend_by_sign{forms<Op<Update<BlendBySign>, X<Lane>, X<Lane>, Implied<X<Lane>>>>,
                               forms<Op<Assign<BlendBySign>, VexX<Lane>, X<Lane>, X<Lane>, X<Lane>>,
                                     Op<Assign<BlendBySign>, Y<Lane>, Y<Lane>, Y<Lane>, Y<Lane>>>};

constexpr auto twins = rows_of({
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
  catalog.add(twins);
  catalog.add(singles);
}

}  // namespace rex64::emu::vector
