// The rows of bitwise operations, tests and shifts.
#include "emu/isa/vector/logic.hpp"

namespace rex64::emu::vector {
namespace {

template <class Function>
constexpr Family bitwise = binary<Function, u64, also::mmx | also::memory>;

template <u64 bits>
constexpr Family test = alike<Op<Test<bits>, X<u64>, X<u64>>, Op<Test<bits>, Y<u64>, Y<u64>>>;

template <class Function, class Lane>
constexpr Family shift{
    forms<Op<Update<Function>, X<Lane>, Imm<u8>>, Op<Update<Function>, X<Lane>, Xmm<u64>>,
          Op<Update<Function>, M<Lane>, Imm<u8>>, Op<Update<Function>, M<Lane>, Mmx<u64>>>,
    forms<Op<Assign<Function>, VexX<Lane>, X<Lane>, Imm<u8>>, Op<Assign<Function>, VexX<Lane>, X<Lane>, Xmm<u64>>,
          Op<Assign<Function>, Y<Lane>, Y<Lane>, Imm<u8>>, Op<Assign<Function>, Y<Lane>, Y<Lane>, Xmm<u64>>>};

constexpr auto logic_twins = rows_of({
    {ZYDIS_MNEMONIC_PAND, ZYDIS_MNEMONIC_VPAND, bitwise<And>},
    {ZYDIS_MNEMONIC_ANDPS, ZYDIS_MNEMONIC_VANDPS, bitwise<And>},
    {ZYDIS_MNEMONIC_ANDPD, ZYDIS_MNEMONIC_VANDPD, bitwise<And>},
    {ZYDIS_MNEMONIC_PANDN, ZYDIS_MNEMONIC_VPANDN, bitwise<AndNot>},
    {ZYDIS_MNEMONIC_ANDNPS, ZYDIS_MNEMONIC_VANDNPS, bitwise<AndNot>},
    {ZYDIS_MNEMONIC_ANDNPD, ZYDIS_MNEMONIC_VANDNPD, bitwise<AndNot>},
    {ZYDIS_MNEMONIC_POR, ZYDIS_MNEMONIC_VPOR, bitwise<Or>},
    {ZYDIS_MNEMONIC_ORPS, ZYDIS_MNEMONIC_VORPS, bitwise<Or>},
    {ZYDIS_MNEMONIC_ORPD, ZYDIS_MNEMONIC_VORPD, bitwise<Or>},
    {ZYDIS_MNEMONIC_PXOR, ZYDIS_MNEMONIC_VPXOR, bitwise<Xor>},
    {ZYDIS_MNEMONIC_XORPS, ZYDIS_MNEMONIC_VXORPS, bitwise<Xor>},
    {ZYDIS_MNEMONIC_XORPD, ZYDIS_MNEMONIC_VXORPD, bitwise<Xor>},
    {ZYDIS_MNEMONIC_PTEST, ZYDIS_MNEMONIC_VPTEST, test<~u64{0}>},

    {ZYDIS_MNEMONIC_PSLLW, ZYDIS_MNEMONIC_VPSLLW, shift<ShiftLeft, u16>},
    {ZYDIS_MNEMONIC_PSLLD, ZYDIS_MNEMONIC_VPSLLD, shift<ShiftLeft, u32>},
    {ZYDIS_MNEMONIC_PSLLQ, ZYDIS_MNEMONIC_VPSLLQ, shift<ShiftLeft, u64>},
    {ZYDIS_MNEMONIC_PSRLW, ZYDIS_MNEMONIC_VPSRLW, shift<ShiftRight, u16>},
    {ZYDIS_MNEMONIC_PSRLD, ZYDIS_MNEMONIC_VPSRLD, shift<ShiftRight, u32>},
    {ZYDIS_MNEMONIC_PSRLQ, ZYDIS_MNEMONIC_VPSRLQ, shift<ShiftRight, u64>},
    {ZYDIS_MNEMONIC_PSRAW, ZYDIS_MNEMONIC_VPSRAW, shift<ShiftRightSigned, u16>},
    {ZYDIS_MNEMONIC_PSRAD, ZYDIS_MNEMONIC_VPSRAD, shift<ShiftRightSigned, u32>},
});

constexpr Instruction vex_only_logic[] = {
    {ZYDIS_MNEMONIC_VTESTPS, test<0x8000'0000'8000'0000>.vex},
    {ZYDIS_MNEMONIC_VTESTPD, test<0x8000'0000'0000'0000>.vex},
    {ZYDIS_MNEMONIC_VPSLLVD, vex_binary<ShiftLeft, u32>},
    {ZYDIS_MNEMONIC_VPSLLVQ, vex_binary<ShiftLeft, u64>},
    {ZYDIS_MNEMONIC_VPSRLVD, vex_binary<ShiftRight, u32>},
    {ZYDIS_MNEMONIC_VPSRLVQ, vex_binary<ShiftRight, u64>},
    {ZYDIS_MNEMONIC_VPSRAVD, vex_binary<ShiftRightSigned, u32>},
};

}  // namespace

void add_logic(Catalog& catalog) {
  catalog.add(logic_twins);
  catalog.add(vex_only_logic);
}

}  // namespace rex64::emu::vector
