#include "emu/isa/integer/shift.hpp"

#include "emu/isa/integer/forms.hpp"

namespace rex64::emu {
namespace {

// RCL and RCR.
template <bool is_left>
void rotate_through_carry(CarefulMachine& m, const Decoded& instruction) {
  with_width(instruction.operands[0].size, [&]<class T>(T) {
    T value = m.read(instruction, 0);
    bool carry = m.flags.carry();
    const u32 count = masked_count<T>(m.read(instruction, 1));
    for (u32 i = 0; i < count; ++i) {
      const T incoming = std::exchange(carry, is_left ? top_bit(value) : value & 1);
      value = is_left ? value << 1 | incoming : value >> 1 | incoming << (bits_in<T> - 1);
    }
    m.write(instruction, 0, value);
    if (count != 0) m.flags.set_carry_and_overflow(carry, top_bit(value) != (is_left ? carry : top_bit<T>(value << 1)));
  });
}

template <class Kind>
constexpr auto& shift_forms = joined<updating_forms<Shift<Kind>, Imm8>, updating_forms<Shift<Kind>, CountInCl>>;

template <bool is_left>
constexpr auto& pair_forms =
    joined<word_widths<OnRegisterOrMemory<ShiftPair<is_left>, Reg, Imm8>::template Forms>,
           word_widths<OnRegisterOrMemory<ShiftPair<is_left>, Reg, CountInCl>::template Forms>>;

constexpr Instruction shifts[] = {
    {ZYDIS_MNEMONIC_SHL, shift_forms<Left>},
    {ZYDIS_MNEMONIC_SHR, shift_forms<Right>},
    {ZYDIS_MNEMONIC_SAR, shift_forms<RightSigned>},
    {ZYDIS_MNEMONIC_ROL, shift_forms<RoundLeft>},
    {ZYDIS_MNEMONIC_ROR, shift_forms<RoundRight>},
    {ZYDIS_MNEMONIC_RCL, plain<rotate_through_carry<true>>},
    {ZYDIS_MNEMONIC_RCR, plain<rotate_through_carry<false>>},
    {ZYDIS_MNEMONIC_SHLD, pair_forms<true>},
    {ZYDIS_MNEMONIC_SHRD, pair_forms<false>},
    {ZYDIS_MNEMONIC_SHLX, wide_forms<ShiftInto<Left>, Reg, Reg, Reg>},
    {ZYDIS_MNEMONIC_SHRX, wide_forms<ShiftInto<Right>, Reg, Reg, Reg>},
    {ZYDIS_MNEMONIC_SARX, wide_forms<ShiftInto<RightSigned>, Reg, Reg, Reg>},
    {ZYDIS_MNEMONIC_RORX, wide_forms<ShiftInto<RoundRight>, Reg, Reg, Imm8>},
};

}  // namespace

void add_shift_instructions(Catalog& catalog) { catalog.add(shifts); }

}  // namespace rex64::emu
