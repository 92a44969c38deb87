#include "emu/isa/integer/branch.hpp"

#include "emu/isa/integer/forms.hpp"

namespace rex64::emu {
namespace {

template <Condition condition>
struct BranchIfForms {
  static constexpr auto& value = forms<Op<BranchIf<condition>, Target>>;
};

struct BranchIfZero {
  static void run(Machine auto& m, Target /*target*/, auto count) { m.branch(m.read(count) == 0); }
};

// LOOP counts in ECX under an address-size prefix.
template <Repeat rule>
void loop(CarefulMachine& m, const Decoded& instruction) {
  const u64 count = instruction.address_size == 4 ? u32(m.cpu().gpr[rcx] - 1) : m.cpu().gpr[rcx] - 1;
  m.branch(count != 0 && (rule == Repeat::always || m.flags.zero() == (rule == Repeat::while_equal)));
  m.cpu().gpr[rcx] = count;
}

constexpr Instruction branches[] = {
    {ZYDIS_MNEMONIC_JMP, forms<Op<Branch, Target>, Op<Jump, Reg<u64>>>},
    {ZYDIS_MNEMONIC_CALL, forms<CallTo<Target>, CallTo<Reg<u64>>>},
    {ZYDIS_MNEMONIC_RET, forms<PlainReturn, Op<Return, Imm<u16>, StackTop<u64>, Fixed<rsp>>>},
    {ZYDIS_MNEMONIC_JRCXZ, forms<Op<BranchIfZero, Target, Fixed<rcx, u64>>>},
    {ZYDIS_MNEMONIC_JECXZ, forms<Op<BranchIfZero, Target, Fixed<rcx, u32>>>},
    {ZYDIS_MNEMONIC_LOOP, plain<loop<Repeat::always>>},
    {ZYDIS_MNEMONIC_LOOPE, plain<loop<Repeat::while_equal>>},
    {ZYDIS_MNEMONIC_LOOPNE, plain<loop<Repeat::while_not_equal>>},
};

constexpr auto conditional_branches = conditional_rows<BranchIfForms>({
    ZYDIS_MNEMONIC_JO,
    ZYDIS_MNEMONIC_JNO,
    ZYDIS_MNEMONIC_JB,
    ZYDIS_MNEMONIC_JNB,
    ZYDIS_MNEMONIC_JZ,
    ZYDIS_MNEMONIC_JNZ,
    ZYDIS_MNEMONIC_JBE,
    ZYDIS_MNEMONIC_JNBE,
    ZYDIS_MNEMONIC_JS,
    ZYDIS_MNEMONIC_JNS,
    ZYDIS_MNEMONIC_JP,
    ZYDIS_MNEMONIC_JNP,
    ZYDIS_MNEMONIC_JL,
    ZYDIS_MNEMONIC_JNL,
    ZYDIS_MNEMONIC_JLE,
    ZYDIS_MNEMONIC_JNLE,
});

}  // namespace

void add_branch_instructions(Catalog& catalog) {
  catalog.add(branches);
  catalog.add(conditional_branches);
}

}  // namespace rex64::emu
