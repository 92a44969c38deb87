#include "emu/isa/integer/multiply.hpp"

#include "emu/isa/integer/forms.hpp"

namespace rex64::emu {
namespace {

template <class Definition>
constexpr auto& accumulator_forms = register_forms<Definition, Reg, Accumulator, AccumulatorHigh>;

constexpr Instruction multiplications[] = {
    {ZYDIS_MNEMONIC_IMUL, joined<word_forms<Multiply, Reg, Reg>, word_forms<Multiply, Reg, Reg, Imm>,
                                 accumulator_forms<MultiplyWide<true>>>},
    {ZYDIS_MNEMONIC_MUL, accumulator_forms<MultiplyWide<false>>},
    {ZYDIS_MNEMONIC_MULX, wide_forms<MultiplyWithoutFlags, Reg, Reg, Reg, AccumulatorHigh>},
    {ZYDIS_MNEMONIC_DIV, accumulator_forms<Divide<false>>},
    {ZYDIS_MNEMONIC_IDIV, accumulator_forms<Divide<true>>},
};

}  // namespace

void add_multiply_instructions(Catalog& catalog) { catalog.add(multiplications); }

}  // namespace rex64::emu
