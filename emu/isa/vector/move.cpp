// The rows of data transfer.
#include "emu/isa/vector/move.hpp"

namespace rex64::emu::vector {
namespace {

template <template <class> class Register>
constexpr auto moves_of = forms<Copy<Register>, Load<Register, Based>, Load<Register, Indexed>, Store<Register, Based>,
                                Store<Register, Indexed>>;
constexpr Family whole{moves_of<X>, joined<moves_of<VexX>, moves_of<Y>>};

template <template <class> class Register, class Lane>
constexpr auto scalar_accesses = forms<LoadScalar<Register, Lane, Based>, LoadScalar<Register, Lane, Indexed>,
                                       StoreScalar<Lane, Based>, StoreScalar<Lane, Indexed>>;
template <class Lane>
constexpr Family scalar_in_memory{scalar_accesses<X, Lane>, scalar_accesses<VexX, Lane>};

template <class Lane>
constexpr auto mmx_transfers = forms<Op<Move, Mmx<u64>, Reg<Lane>>, Op<Move, Mmx<u64>, Mem<Lane>>,
                                     Op<Move, Reg<Lane>, Mmx<Lane>>, Op<Move, MutableMem<Lane>, Mmx<Lane>>>;

// The general register that holds a lane.
template <class Lane>
using RegFor = Reg<std::conditional_t<sizeof(Lane) == 8, u64, u32>>;

template <class Lane>
constexpr Family insertion{forms<Op<Update<Insert>, X<Lane>, RegFor<Lane>, Imm<u8>>,  //
                                 Op<Update<Insert>, X<Lane>, Mem<Lane>, Imm<u8>>>,
                           forms<Op<Assign<Insert>, VexX<Lane>, X<Lane>, RegFor<Lane>, Imm<u8>>,
                                 Op<Assign<Insert>, VexX<Lane>, X<Lane>, Mem<Lane>, Imm<u8>>>};
template <class Lane>
constexpr Family extraction =
    alike<Op<Assign<Extract>, RegFor<Lane>, X<Lane>, Imm<u8>>, Op<Assign<Extract>, MutableMem<Lane>, X<Lane>, Imm<u8>>>;

template <class Lane>
constexpr Family sign_masks = alike<Op<Assign<SignMask>, Reg<u32>, X<Lane>>, Op<Assign<SignMask>, Reg<u64>, X<Lane>>,
                                    Op<Assign<SignMask>, Reg<u32>, Y<Lane>>>;

constexpr auto block_insertion = forms<Op<Assign<InsertBlock>, Y<u64>, Y<u64>, X<u64>, Imm<u8>>,
                                       Op<Assign<InsertBlock>, Y<u64>, Y<u64>, Mem<Block>, Imm<u8>>>;
constexpr auto block_extraction = forms<Op<Assign<ExtractBlock>, VexX<u64>, Y<u64>, Imm<u8>>,
                                        Op<Assign<ExtractBlock>, MutableMem<Block>, Y<u64>, Imm<u8>>>;
constexpr auto block_broadcast = forms<Op<Assign<BroadcastBlock>, Y<u64>, Mem<Block>>>;

template <class Lane>
constexpr auto broadcast =
    forms<Op<Assign<Broadcast<16>>, VexX<Lane>, Xmm<Lane>>, Op<Assign<Broadcast<16>>, VexX<Lane>, Mem<Lane>>,
          Op<Assign<Broadcast<32>>, Y<Lane>, Xmm<Lane>>, Op<Assign<Broadcast<32>>, Y<Lane>, Mem<Lane>>>;

// From as many narrow lanes as the destination has wide ones.
template <class Narrow, class To, class From = Lanes<Narrow, lane_count<ValueOf<To>> * sizeof(Narrow)>>
constexpr auto extension_to = forms<Op<Assign<Extend<LaneOf<ValueOf<To>>>>, To, Xmm<From>>,
                                    Op<Assign<Extend<LaneOf<ValueOf<To>>>>, To, Mem<From>>>;

template <class Narrow, class Wide>
constexpr Family extension{extension_to<Narrow, X<Wide>>,
                           joined<extension_to<Narrow, VexX<Wide>>, extension_to<Narrow, Y<Wide>>>};

void zero_all(CarefulMachine& m, const Decoded& /*instruction*/) { m.cpu().ymm = {}; }

void leave_mmx(CarefulMachine& m, const Decoded& /*instruction*/) {
  X87State& x87 = m.cpu().x87;
  if (x87.has_pending_exception()) m.raise(Trap::x87_exception);
  x87.top = 0;
  x87.occupied = 0;
}

constexpr auto move_twins = rows_of({
    {ZYDIS_MNEMONIC_MOVAPS, ZYDIS_MNEMONIC_VMOVAPS, whole},
    {ZYDIS_MNEMONIC_MOVAPD, ZYDIS_MNEMONIC_VMOVAPD, whole},
    {ZYDIS_MNEMONIC_MOVDQA, ZYDIS_MNEMONIC_VMOVDQA, whole},
    {ZYDIS_MNEMONIC_MOVUPS, ZYDIS_MNEMONIC_VMOVUPS, whole},
    {ZYDIS_MNEMONIC_MOVUPD, ZYDIS_MNEMONIC_VMOVUPD, whole},
    {ZYDIS_MNEMONIC_MOVDQU, ZYDIS_MNEMONIC_VMOVDQU, whole},
    {ZYDIS_MNEMONIC_LDDQU, ZYDIS_MNEMONIC_VLDDQU, whole},
    {ZYDIS_MNEMONIC_MOVNTPS, ZYDIS_MNEMONIC_VMOVNTPS, whole},
    {ZYDIS_MNEMONIC_MOVNTPD, ZYDIS_MNEMONIC_VMOVNTPD, whole},
    {ZYDIS_MNEMONIC_MOVNTDQ, ZYDIS_MNEMONIC_VMOVNTDQ, whole},
    {ZYDIS_MNEMONIC_MOVNTDQA, ZYDIS_MNEMONIC_VMOVNTDQA, whole},

    {ZYDIS_MNEMONIC_MOVD, ZYDIS_MNEMONIC_VMOVD, scalar_in_memory<u32>},
    {ZYDIS_MNEMONIC_MOVD, ZYDIS_MNEMONIC_VMOVD, unary_xmm<ZeroExtend, u32, Reg<u32>>},
    {ZYDIS_MNEMONIC_MOVD, ZYDIS_MNEMONIC_VMOVD, alike<Op<Move, Reg<u32>, Xmm<u32>>>},
    {ZYDIS_MNEMONIC_MOVQ, ZYDIS_MNEMONIC_VMOVQ, scalar_in_memory<u64>},
    {ZYDIS_MNEMONIC_MOVQ, ZYDIS_MNEMONIC_VMOVQ, unary_xmm<ZeroExtend, u64, Reg<u64>>},
    {ZYDIS_MNEMONIC_MOVQ, ZYDIS_MNEMONIC_VMOVQ, unary_xmm<ZeroExtend, u64, Xmm<u64>>},
    {ZYDIS_MNEMONIC_MOVQ, ZYDIS_MNEMONIC_VMOVQ, alike<Op<Move, Reg<u64>, Xmm<u64>>>},
    {ZYDIS_MNEMONIC_MOVSS, ZYDIS_MNEMONIC_VMOVSS, scalar_in_memory<u32>},
    {ZYDIS_MNEMONIC_MOVSS, ZYDIS_MNEMONIC_VMOVSS, binary_xmm<InsertAt<0>, u32, Xmm<u32>>},
    {ZYDIS_MNEMONIC_MOVSD, ZYDIS_MNEMONIC_VMOVSD, scalar_in_memory<u64>},
    {ZYDIS_MNEMONIC_MOVSD, ZYDIS_MNEMONIC_VMOVSD, binary_xmm<InsertAt<0>, u64, Xmm<u64>>},

    {ZYDIS_MNEMONIC_MOVLPS, ZYDIS_MNEMONIC_VMOVLPS, binary_xmm<InsertAt<0>, u64, Mem<u64>>},
    {ZYDIS_MNEMONIC_MOVLPD, ZYDIS_MNEMONIC_VMOVLPD, binary_xmm<InsertAt<0>, u64, Mem<u64>>},
    {ZYDIS_MNEMONIC_MOVHPS, ZYDIS_MNEMONIC_VMOVHPS, binary_xmm<InsertAt<1>, u64, Mem<u64>>},
    {ZYDIS_MNEMONIC_MOVHPD, ZYDIS_MNEMONIC_VMOVHPD, binary_xmm<InsertAt<1>, u64, Mem<u64>>},
    {ZYDIS_MNEMONIC_MOVLPS, ZYDIS_MNEMONIC_VMOVLPS, alike<StoreScalar<u64, Indexed>>},
    {ZYDIS_MNEMONIC_MOVLPD, ZYDIS_MNEMONIC_VMOVLPD, alike<StoreScalar<u64, Indexed>>},
    {ZYDIS_MNEMONIC_MOVHPS, ZYDIS_MNEMONIC_VMOVHPS, alike<Op<Assign<ExtractHigh>, MutableMem<u64>, X<u64>>>},
    {ZYDIS_MNEMONIC_MOVHPD, ZYDIS_MNEMONIC_VMOVHPD, alike<Op<Assign<ExtractHigh>, MutableMem<u64>, X<u64>>>},
    {ZYDIS_MNEMONIC_MOVLHPS, ZYDIS_MNEMONIC_VMOVLHPS, binary_xmm<InsertAt<1>, u64, Xmm<u64>>},
    {ZYDIS_MNEMONIC_MOVHLPS, ZYDIS_MNEMONIC_VMOVHLPS, binary_xmm<HighToLow, u64, X<u64>>},

    {ZYDIS_MNEMONIC_MOVDDUP, ZYDIS_MNEMONIC_VMOVDDUP, unary_xmm<Broadcast<16>, u64, Mem<u64>>},

    {ZYDIS_MNEMONIC_PINSRB, ZYDIS_MNEMONIC_VPINSRB, insertion<u8>},
    {ZYDIS_MNEMONIC_PINSRW, ZYDIS_MNEMONIC_VPINSRW, insertion<u16>},
    {ZYDIS_MNEMONIC_PINSRD, ZYDIS_MNEMONIC_VPINSRD, insertion<u32>},
    {ZYDIS_MNEMONIC_PINSRQ, ZYDIS_MNEMONIC_VPINSRQ, insertion<u64>},
    {ZYDIS_MNEMONIC_INSERTPS, ZYDIS_MNEMONIC_VINSERTPS, binary_xmm<InsertSingle, u32, X<u32>, Imm<u8>>},
    {ZYDIS_MNEMONIC_INSERTPS, ZYDIS_MNEMONIC_VINSERTPS, binary_xmm<InsertSingle, u32, Mem<u32>, Imm<u8>>},
    {ZYDIS_MNEMONIC_PEXTRB, ZYDIS_MNEMONIC_VPEXTRB, extraction<u8>},
    {ZYDIS_MNEMONIC_PEXTRW, ZYDIS_MNEMONIC_VPEXTRW, extraction<u16>},
    {ZYDIS_MNEMONIC_PEXTRD, ZYDIS_MNEMONIC_VPEXTRD, extraction<u32>},
    {ZYDIS_MNEMONIC_PEXTRQ, ZYDIS_MNEMONIC_VPEXTRQ, extraction<u64>},
    {ZYDIS_MNEMONIC_EXTRACTPS, ZYDIS_MNEMONIC_VEXTRACTPS, extraction<u32>},

    {ZYDIS_MNEMONIC_PMOVMSKB, ZYDIS_MNEMONIC_VPMOVMSKB, sign_masks<u8>},
    {ZYDIS_MNEMONIC_MOVMSKPS, ZYDIS_MNEMONIC_VMOVMSKPS, sign_masks<u32>},
    {ZYDIS_MNEMONIC_MOVMSKPD, ZYDIS_MNEMONIC_VMOVMSKPD, sign_masks<u64>},

    {ZYDIS_MNEMONIC_PMOVSXBW, ZYDIS_MNEMONIC_VPMOVSXBW, extension<i8, i16>},
    {ZYDIS_MNEMONIC_PMOVSXBD, ZYDIS_MNEMONIC_VPMOVSXBD, extension<i8, i32>},
    {ZYDIS_MNEMONIC_PMOVSXBQ, ZYDIS_MNEMONIC_VPMOVSXBQ, extension<i8, i64>},
    {ZYDIS_MNEMONIC_PMOVSXWD, ZYDIS_MNEMONIC_VPMOVSXWD, extension<i16, i32>},
    {ZYDIS_MNEMONIC_PMOVSXWQ, ZYDIS_MNEMONIC_VPMOVSXWQ, extension<i16, i64>},
    {ZYDIS_MNEMONIC_PMOVSXDQ, ZYDIS_MNEMONIC_VPMOVSXDQ, extension<i32, i64>},
    {ZYDIS_MNEMONIC_PMOVZXBW, ZYDIS_MNEMONIC_VPMOVZXBW, extension<u8, u16>},
    {ZYDIS_MNEMONIC_PMOVZXBD, ZYDIS_MNEMONIC_VPMOVZXBD, extension<u8, u32>},
    {ZYDIS_MNEMONIC_PMOVZXBQ, ZYDIS_MNEMONIC_VPMOVZXBQ, extension<u8, u64>},
    {ZYDIS_MNEMONIC_PMOVZXWD, ZYDIS_MNEMONIC_VPMOVZXWD, extension<u16, u32>},
    {ZYDIS_MNEMONIC_PMOVZXWQ, ZYDIS_MNEMONIC_VPMOVZXWQ, extension<u16, u64>},
    {ZYDIS_MNEMONIC_PMOVZXDQ, ZYDIS_MNEMONIC_VPMOVZXDQ, extension<u32, u64>},
});

constexpr Instruction mmx_only[] = {
    {ZYDIS_MNEMONIC_MOVD, mmx_transfers<u32>},
    {ZYDIS_MNEMONIC_MOVQ, mmx_transfers<u64>},
    {ZYDIS_MNEMONIC_MOVQ, forms<Op<Move, Mmx<u64>, Mmx<u64>>>},
    {ZYDIS_MNEMONIC_MOVNTQ, mmx_transfers<u64>},
    {ZYDIS_MNEMONIC_MOVQ2DQ, forms<Op<Assign<ZeroExtend>, X<u64>, Mmx<u64>>>},
    {ZYDIS_MNEMONIC_MOVDQ2Q, forms<Op<Move, Mmx<u64>, Xmm<u64>>>},
    {ZYDIS_MNEMONIC_PINSRW,
     forms<Op<Update<Insert>, M<u16>, Reg<u32>, Imm<u8>>, Op<Update<Insert>, M<u16>, Mem<u16>, Imm<u8>>>},
    {ZYDIS_MNEMONIC_PEXTRW, forms<Op<Assign<Extract>, Reg<u32>, M<u16>, Imm<u8>>>},
    {ZYDIS_MNEMONIC_PMOVMSKB, forms<Op<Assign<SignMask>, Reg<u32>, M<u8>>>},
    {ZYDIS_MNEMONIC_EMMS, plain<leave_mmx>},
};

constexpr Instruction vex_only_moves[] = {
    {ZYDIS_MNEMONIC_VPBROADCASTB, broadcast<u8>},
    {ZYDIS_MNEMONIC_VPBROADCASTW, broadcast<u16>},
    {ZYDIS_MNEMONIC_VPBROADCASTD, broadcast<u32>},
    {ZYDIS_MNEMONIC_VPBROADCASTQ, broadcast<u64>},
    {ZYDIS_MNEMONIC_VBROADCASTSS, broadcast<u32>},
    {ZYDIS_MNEMONIC_VBROADCASTSD, broadcast<u64>},
    {ZYDIS_MNEMONIC_VBROADCASTF128, block_broadcast},
    {ZYDIS_MNEMONIC_VBROADCASTI128, block_broadcast},
    {ZYDIS_MNEMONIC_VINSERTF128, block_insertion},
    {ZYDIS_MNEMONIC_VINSERTI128, block_insertion},
    {ZYDIS_MNEMONIC_VEXTRACTF128, block_extraction},
    {ZYDIS_MNEMONIC_VEXTRACTI128, block_extraction},
    {ZYDIS_MNEMONIC_VZEROUPPER, forms<Op<ZeroUpperHalves>>},
    {ZYDIS_MNEMONIC_VZEROALL, plain<zero_all>},
};

}  // namespace

void add_moves(Catalog& catalog) {
  catalog.add(mmx_only);
  catalog.add(vex_only_moves);
  catalog.add(move_twins);
}

}  // namespace rex64::emu::vector
