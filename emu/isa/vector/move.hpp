// The moves that programs use all the time.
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

}  // namespace rex64::emu::vector
