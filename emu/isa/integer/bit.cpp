#include "emu/isa/integer/bit.hpp"

#include "emu/isa/integer/forms.hpp"

namespace rex64::emu {
namespace {

// BEXTR.
struct ExtractField {
  static constexpr FlagUse flag_use = FlagUse::replaces;
  template <class To, class T = ValueOf<To>>
  static void run(Machine auto& m, To to, auto from, auto control) {
    const u8 start = m.read(control);
    const u8 length = m.read(control) >> 8;
    const T field = start < bits_in<T> ? low_bits<T>(m, m.read(from) >> start, length) : 0;
    m.write(to, field);
    m.flags.set_logic(field);
  }
};

// PDEP and PEXT.
template <bool is_deposit>
struct MoveMaskedBits {
  static constexpr FlagUse flag_use = FlagUse::passes;
  template <class To, class T = ValueOf<To>>
  static void run(Machine auto& m, To to, auto from, auto selection) {
    const T value = m.read(from);
    T result = 0;
    T packed = 1;
    for (T mask = m.read(selection); mask != 0; mask &= mask - 1, packed <<= 1) {
      const T spread = mask & -mask;
      result |= m.select(is_deposit ? value & packed : value & spread, is_deposit ? spread : packed, T{0});
    }
    m.write(to, result);
  }
};

// With an index in a register, the bit can lie anywhere before or after the memory operand.
template <BitChange change>
void test_bit_in_memory(CarefulMachine& m, const Decoded& instruction) {
  with_width(instruction.operands[0].size, [&]<class T>(T) {
    const i64 index = instruction.operands[1].kind == OperandKind::gpr ? i64{Signed<T>(m.read(instruction, 1))}
                                                                       : i64(instruction.immediate % bits_in<T>);
    Decoded word = instruction;
    word.memory.displacement += (index >> 3) & -i64{sizeof(T)};
    const T value = m.read(word, 0);
    const T bit = T{1} << (index & (bits_in<T> - 1));
    if (change != BitChange::none) m.write(word, 0, with_bit<change>(value, bit));
    m.flags.set_carry(value & bit);
  });
}

template <BitChange change>
constexpr auto& bit_forms = joined<word_forms<TestBit<change>, Reg, Reg>, word_forms<TestBit<change>, Reg, Imm8>,
                                   plain<test_bit_in_memory<change>>>;

template <class T>
using AnyMutableMem = MutableMem<T>;

constexpr Instruction bits[] = {
    {ZYDIS_MNEMONIC_BT, bit_forms<BitChange::none>},
    {ZYDIS_MNEMONIC_BTS, bit_forms<BitChange::set>},
    {ZYDIS_MNEMONIC_BTR, bit_forms<BitChange::reset>},
    {ZYDIS_MNEMONIC_BTC, bit_forms<BitChange::complement>},
    {ZYDIS_MNEMONIC_BSF, word_forms<ScanBits<true>, Reg, Reg>},
    {ZYDIS_MNEMONIC_BSR, word_forms<ScanBits<false>, Reg, Reg>},
    {ZYDIS_MNEMONIC_TZCNT, word_forms<CountZeros<true>, Reg, Reg>},
    {ZYDIS_MNEMONIC_LZCNT, word_forms<CountZeros<false>, Reg, Reg>},
    {ZYDIS_MNEMONIC_POPCNT, word_forms<CountOnes, Reg, Reg>},
    {ZYDIS_MNEMONIC_ANDN, wide_forms<AndNot, Reg, Reg, Reg>},
    {ZYDIS_MNEMONIC_BLSI, wide_forms<UseLowestBit<LowestBit::isolate>, Reg, Reg>},
    {ZYDIS_MNEMONIC_BLSMSK, wide_forms<UseLowestBit<LowestBit::mask>, Reg, Reg>},
    {ZYDIS_MNEMONIC_BLSR, wide_forms<UseLowestBit<LowestBit::reset>, Reg, Reg>},
    {ZYDIS_MNEMONIC_BZHI, wide_forms<KeepLowBits, Reg, Reg, Reg>},
    {ZYDIS_MNEMONIC_BEXTR, wide_forms<ExtractField, Reg, Reg, Reg>},
    {ZYDIS_MNEMONIC_PDEP, wide_forms<MoveMaskedBits<true>, Reg, Reg, Reg>},
    {ZYDIS_MNEMONIC_PEXT, wide_forms<MoveMaskedBits<false>, Reg, Reg, Reg>},
    {ZYDIS_MNEMONIC_BSWAP, word_forms<SwapBytes, Reg>},
    {ZYDIS_MNEMONIC_MOVBE, joined<word_forms<SwapBytes, Reg, Reg>, word_forms<SwapBytes, AnyMutableMem, Reg>>},
};

}  // namespace

void add_bit_instructions(Catalog& catalog) { catalog.add(bits); }

}  // namespace rex64::emu
