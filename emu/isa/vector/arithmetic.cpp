// Integer arithmetic and comparisons.
#include "emu/isa/vector/arithmetic.hpp"

namespace rex64::emu::vector {
namespace {

struct Maximum {
  static auto of(auto a, auto b) { return maximum(a, b); }
};
struct Greater {
  static auto of(auto a, auto b) { return a > b; }
};
struct Multiply {
  static auto of(auto a, auto b) { return a * b; }
};

struct AddSaturated {
  template <class V>
  static V of(V a, V b) {
    if constexpr (std::is_unsigned_v<LaneOf<V>>) return minimum(a, ~b) + b;
    return saturate<LaneOf<V>>(widen(a) + widen(b));
  }
};

struct SubtractSaturated {
  template <class V>
  static V of(V a, V b) {
    if constexpr (std::is_unsigned_v<LaneOf<V>>) return maximum(a, b) - b;
    return saturate<LaneOf<V>>(widen(a) - widen(b));
  }
};

struct Average {
  template <class V>
  static V of(V a, V b) {
    return convert<LaneOf<V>>((widen(a) + widen(b) + 1) >> 1);
  }
};

// These two take unsigned lanes, in which negation wraps.
struct Absolute {
  static auto of(auto a) { return is_negative(a) ? -a : a; }
};
struct ApplySign {
  static auto of(auto a, auto sign) { return is_negative(sign) ? -a : sign == 0 ? sign : a; }
};

// Combines neighbours: first a's, then b's.
template <class Function>
struct Horizontal {
  static auto of(auto a, auto b) {
    return Function::of(shuffle_blocks<even_lane>(a, b), shuffle_blocks<odd_lane>(a, b));
  }
};

template <class Wide>
struct MultiplyHigh {
  static auto of(auto a, auto b) { return convert<u16>(convert<Wide>(a) * convert<Wide>(b) >> 16); }
};

struct MultiplyHighRounded {
  static auto of(auto a, auto b) { return convert<u16>((widen(a) * widen(b) + 0x4000) >> 15); }
};

// The halves of each lane, extended as its type says.
template <class V>
REX64_INLINE V high_parts(V value) {
  return value >> bits_in<LaneOf<V>> / 2;
}
template <class V>
REX64_INLINE V low_parts(V value) {
  using Lane = LaneOf<V>;
  return high_parts(as<Lane>(as<std::make_unsigned_t<Lane>>(value) << bits_in<Lane> / 2));
}

struct MultiplyLowParts {
  static auto of(auto a, auto b) { return low_parts(a) * low_parts(b); }
};

struct MultiplyAddWords {
  static auto of(auto a, auto b) {
    return as<u32>(low_parts(a) * low_parts(b)) + as<u32>(high_parts(a) * high_parts(b));
  }
};

// a's bytes are unsigned and b's are signed.
struct MultiplyAddBytes {
  static auto of(auto a, auto b) {
    return AddSaturated::of(as<i16>(low_parts(as<u16>(a))) * low_parts(b),
                            as<i16>(high_parts(as<u16>(a))) * high_parts(b));
  }
};

REX64_INLINE auto distance(auto a, auto b) { return maximum(a, b) - minimum(a, b); }

// Over each eight bytes.
struct SumOfDistances {
  static auto of(auto a, auto b) {
    const auto add_parts = [](auto lanes) { return low_parts(lanes) + high_parts(lanes); };
    return add_parts(as<u64>(add_parts(as<u32>(add_parts(as<u16>(distance(a, b)))))));
  }
};

// MPSADBW: from four bytes of b to each of eight overlapping windows of a. Each block has three bits of the immediate.
struct SlidingDistances {
  template <class V>
  static auto of(V a, V b, u8 control) {
    Lanes<u16, sizeof(V)> sums{};
    for (u32 block = 0; block < sizeof(V); block += 16, control >>= 3) {
      const u32 windows = block + (control & 4), pattern = block + 4 * (control & 3);
      for (u32 i = 0; i < 8; ++i) {
        for (u32 j = 0; j < 4; ++j) sums[block / 2 + i] += distance<int, int>(a[windows + i + j], b[pattern + j]);
      }
    }
    return sums;
  }
};

struct MinimumAndPosition {
  static auto of(Lanes<u16, 16> a) {
    u16 position = 0;
    for (u16 i = 1; i < 8; ++i) position = a[i] < a[position] ? i : position;
    return Lanes<u16, 16>{a[position], position};
  }
};

constexpr u32 common = also::mmx | also::memory;

constexpr auto twins = rows_of({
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

void add_arithmetic(Catalog& catalog) { catalog.add(twins); }

}  // namespace rex64::emu::vector
