// Data transfer: whole registers, single lanes, broadcasts and extensions.
#pragma once

#include "emu/isa/integer/move.hpp"
#include "emu/isa/vector/forms.hpp"

namespace rex64::emu::vector {

// Of whole registers: X, VexX or Y.
template <template <class> class Register>
using Copy = Op<Move, Register<u8>, Register<u8>>;
template <template <class> class Register, class Addressing>
using Load = Op<Move, Register<u8>, Mem<ValueOf<Register<u8>>, Addressing>>;
template <template <class> class Register, class Addressing>
using Store = Op<Move, MutableMem<ValueOf<Register<u8>>, Addressing>, Register<u8>>;

struct ZeroExtend {
  template <class Lane>
  static auto of(Lane low) {
    return Lanes<Lane, 16>{low};
  }
};

// Of the lowest lane of X or VexX. A load clears the others.
template <template <class> class Register, class Lane, class Addressing>
using LoadScalar = Op<Assign<ZeroExtend>, Register<Lane>, Mem<Lane, Addressing>>;
template <class Lane, class Addressing>
using StoreScalar = Op<Move, MutableMem<Lane, Addressing>, Xmm<Lane>>;

struct SignMask {
  static u32 of(auto value) { return sign_mask(value); }
};

struct ZeroUpperHalves {
  static constexpr FlagUse flag_use = FlagUse::passes;
  static void run(Machine auto& m) {
#pragma GCC unroll 16
    for (VectorRegister& ymm : m.cpu().ymm) store_unaligned(&ymm.bytes[16], Lanes<u8, 16>{});
  }
};

struct Insert {
  template <class V>
  static V of(V into, auto lane, u8 position) {
    return lane_numbers<V>() == splat<V>(position % lane_count<V>) ? splat<V>(lane) : into;
  }
};

template <u8 position>
struct InsertAt {
  static auto of(auto into, auto lane) {
    into[position] = lane;
    return into;
  }
};

struct Extract {
  template <class V>
  static LaneOf<V> of(V from, u8 position) {
    return from[position % lane_count<V>];
  }
};

struct ExtractHigh {
  static u64 of(Lanes<u64, 16> from) { return from[1]; }
};

struct HighToLow {
  static auto of(Lanes<u64, 16> into, Lanes<u64, 16> from) { return InsertAt<0>::of(into, from[1]); }
};

// The immediate of INSERTPS has a source lane, a destination lane, and a mask of lanes to clear.
struct InsertSingle {
  using V = Lanes<u32, 16>;
  static V of(V into, u32 lane, u8 control) {
    return (V{1, 2, 4, 8} & control) == 0 ? Insert::of(into, lane, control >> 4) : V{};
  }
  static V of(V into, V from, u8 control) { return of(into, from[control >> 6], control); }
};

using Block = Lanes<u64, 16>;

struct InsertBlock {
  static auto of(Lanes<u64, 32> into, Block block, u8 position) {
    return position & 1 ? concatenate(low_half(into), block) : concatenate(block, high_half(into));
  }
};

struct ExtractBlock {
  static Block of(Lanes<u64, 32> from, u8 position) { return position & 1 ? high_half(from) : low_half(from); }
};

struct BroadcastBlock {
  static auto of(Block block) { return concatenate(block, block); }
};

template <std::size_t bytes>
struct Broadcast {
  template <class Lane>
  static auto of(Lane lane) {
    return splat<Lanes<Lane, bytes>>(lane);
  }
};

template <class Wide>
struct Extend {
  static auto of(auto narrow) { return convert<Wide>(narrow); }
};

}  // namespace rex64::emu::vector
