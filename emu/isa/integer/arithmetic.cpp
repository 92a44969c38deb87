#include "emu/isa/integer/arithmetic.hpp"

#include "emu/isa/integer/forms.hpp"

namespace rex64::emu {
namespace {

template <class Definition>
constexpr auto& basic_forms = joined<updating_forms<Definition, Reg>, updating_forms<Definition, Imm>>;

// Forms that spare the commonest instructions an index, or a load into a scratch register.
template <class Definition>
struct Quicker {
  template <class T>
  struct Forms {
    static constexpr auto& value =
        forms<Op<Definition, Reg<T>, Mem<T, Based>>, Op<Definition, MutableMem<T, Based>, Imm<T>>,
              Op<Definition, MutableMem<T, Based>, Reg<T>>>;
  };
};
template <class Definition>
constexpr auto& alu_forms = joined<wide_widths<Quicker<Definition>::template Forms>, basic_forms<Definition>>;

template <class Definition>
struct Comparing {
  template <class T>
  struct Forms {
    static constexpr auto& value =
        forms<Op<Definition, Reg<T>, Reg<T>>, Op<Definition, Reg<T>, Imm<T>>, Op<Definition, Mem<T, Based>, Imm<T>>,
              Op<Definition, Mem<T, Based>, Reg<T>>, Op<Definition, Reg<T>, Mem<T, Based>>>;
  };
};

constexpr Instruction arithmetic[] = {
    {ZYDIS_MNEMONIC_ADD, alu_forms<Add>},
    {ZYDIS_MNEMONIC_SUB, alu_forms<Subtract>},
    {ZYDIS_MNEMONIC_AND, alu_forms<And>},
    {ZYDIS_MNEMONIC_OR, alu_forms<Or>},
    {ZYDIS_MNEMONIC_XOR, joined<forms<Op<Clear, Reg<u64>>>, alu_forms<Xor>>},
    {ZYDIS_MNEMONIC_CMP, all_widths<Comparing<Compare>::Forms>},
    {ZYDIS_MNEMONIC_TEST, all_widths<Comparing<Test>::Forms>},
    {ZYDIS_MNEMONIC_ADC, basic_forms<Alu<SumWithCarry>>},
    {ZYDIS_MNEMONIC_SBB, basic_forms<Alu<DifferenceWithBorrow>>},
    {ZYDIS_MNEMONIC_ADCX, wide_forms<AddInChain<false>, Reg, Reg>},
    {ZYDIS_MNEMONIC_ADOX, wide_forms<AddInChain<true>, Reg, Reg>},
    {ZYDIS_MNEMONIC_INC, updating_forms<Increment>},
    {ZYDIS_MNEMONIC_DEC, updating_forms<Decrement>},
    {ZYDIS_MNEMONIC_NEG, updating_forms<Negate>},
    {ZYDIS_MNEMONIC_NOT, updating_forms<Not>},
};

}  // namespace

void add_arithmetic_instructions(Catalog& catalog) { catalog.add(arithmetic); }

}  // namespace rex64::emu
