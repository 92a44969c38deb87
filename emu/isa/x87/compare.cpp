// The x87's comparisons.
#include "emu/isa/x87/operands.hpp"
#include "emu/isa/x87/rows.hpp"

namespace rex64::emu::x87 {
namespace {

using enum fp::Comparison;

// C0, C2 and C3 lie where FNSTSW AX and SAHF turn them into CF, PF and ZF.
REX64_INLINE void compare_into_codes(Stack& stack, Number other, fp::Comparison comparison, int pops) {
  const fp::Order order = fp::compare(stack.number(0), other, comparison, stack.env);
  stack.set_codes(c0 | c2 | c3, flags_for(order) << 8);
  if (stack.report()) stack.pop(pops);
}

template <fp::Comparison comparison, int pops>
void compare_register(Stack& stack) {
  compare_into_codes(stack, stack.number(stack.named()), comparison, pops);
}

void compare_with_zero(Stack& stack) { compare_into_codes(stack, Number{}, signalling, 0); }

template <int pops>
struct CompareMemory {
  static void run(Machine auto& m, auto other, Fpu /*fpu*/) {
    Stack stack(m);
    compare_into_codes(stack, number_of(m.read(other)), signalling, pops);
  }
};

template <fp::Comparison comparison, int pops>
struct CompareIntoFlags {
  static void run(Machine auto& m, Fpu /*fpu*/) {
    Stack stack(m);
    m.flags.set_status(flags_for(fp::compare(stack.number(0), stack.number(stack.named()), comparison, stack.env)));
    // The manual says that C1 is cleared, but only a stack fault does so.
    if (stack.report(stack.has_faulted() ? c1 : 0)) stack.pop(pops);
  }
};

u16 class_of(Number x) {
  switch (x.kind) {
    case Number::Kind::zero:
      return c3;
    case Number::Kind::finite:
      return x.denormal ? c3 | c2 : c2;
    case Number::Kind::infinite:
      return c2 | c0;
    case Number::Kind::nan:
      return c0;
    default:
      return 0;
  }
}

void examine(Stack& stack) {
  const Number x = fp::unpack(stack.peek(0));
  stack.set_codes(condition_codes, (stack.is_empty(0) ? c3 | c0 : class_of(x)) | x.negative * c1);
}

constexpr Instruction compare_rows[] = {
    {ZYDIS_MNEMONIC_FCOM, on_stack<compare_register<signalling, 0>>},
    {ZYDIS_MNEMONIC_FCOM, with_memory<CompareMemory<0>, From<fp::Double>, From<fp::Single>>},
    {ZYDIS_MNEMONIC_FCOMP, on_stack<compare_register<signalling, 1>>},
    {ZYDIS_MNEMONIC_FCOMP, with_memory<CompareMemory<1>, From<fp::Double>, From<fp::Single>>},
    {ZYDIS_MNEMONIC_FCOMPP, on_stack<compare_register<signalling, 2>>},
    {ZYDIS_MNEMONIC_FUCOM, on_stack<compare_register<quiet, 0>>},
    {ZYDIS_MNEMONIC_FUCOMP, on_stack<compare_register<quiet, 1>>},
    {ZYDIS_MNEMONIC_FUCOMPP, on_stack<compare_register<quiet, 2>>},
    {ZYDIS_MNEMONIC_FICOM, with_memory<CompareMemory<0>, From<i32>, From<i16>>},
    {ZYDIS_MNEMONIC_FICOMP, with_memory<CompareMemory<1>, From<i32>, From<i16>>},
    {ZYDIS_MNEMONIC_FCOMI, forms<Op<CompareIntoFlags<signalling, 0>, Fpu>>},
    {ZYDIS_MNEMONIC_FCOMIP, forms<Op<CompareIntoFlags<signalling, 1>, Fpu>>},
    {ZYDIS_MNEMONIC_FUCOMI, forms<Op<CompareIntoFlags<quiet, 0>, Fpu>>},
    {ZYDIS_MNEMONIC_FUCOMIP, forms<Op<CompareIntoFlags<quiet, 1>, Fpu>>},
    {ZYDIS_MNEMONIC_FTST, on_stack<compare_with_zero>},
    {ZYDIS_MNEMONIC_FXAM, on_stack<examine>},
};

}  // namespace

void add_compare(Catalog& catalog) { catalog.add(compare_rows); }

}  // namespace rex64::emu::x87
