// The x87's basic arithmetic.
#include "emu/isa/x87/operands.hpp"
#include "emu/isa/x87/rows.hpp"

namespace rex64::emu::x87 {
namespace {

// An operation has a general form, and a short one for two finite numbers whose result is yet to be rounded.
struct Add {
  static constexpr auto general = fp::add<Extended>;
  REX64_INLINE static fp::Wide unrounded(Number a, Number b) { return fp::sum(fp::widen(a), fp::widen(b)); }
};
struct Subtract {
  static constexpr auto general = fp::subtract<Extended>;
  REX64_INLINE static fp::Wide unrounded(Number a, Number b) { return fp::sum(fp::widen(a), -fp::widen(b)); }
};
struct Multiply {
  static constexpr auto general = fp::multiply<Extended>;
  REX64_INLINE static fp::Wide unrounded(Number a, Number b) { return fp::product(a, b); }
};
struct Divide {
  static constexpr auto general = fp::divide<Extended>;
  REX64_INLINE static fp::Wide unrounded(Number a, Number b) { return fp::quotient(a, b); }
};

template <class Operation>
struct Reversed {
  static Extended general(Number a, Number b, fp::Environment& env) { return Operation::general(b, a, env); }
  REX64_INLINE static fp::Wide unrounded(Number a, Number b) { return Operation::unrounded(b, a); }
};

// ST(i) as a source.
struct Register {
  u32 i;
};

REX64_INLINE Number operand(Stack& stack, Register source) { return stack.number(source.i); }
REX64_INLINE Number operand(Stack& /*stack*/, auto in_memory) { return number_of(in_memory); }

REX64_INLINE bool is_normal(const Stack& stack, Register source) {
  return !stack.is_empty(source.i) && fp::is_normal(stack.peek(source.i));
}
REX64_INLINE bool is_normal(const Stack& /*stack*/, auto in_memory) {
  const Number x = number_of(in_memory);
  return x.is_finite() && !x.denormal;
}

template <class Operation, int pops = 0>
struct Arithmetic {
  // Rounds to nearest at full precision, as nearly all programs do.
  REX64_INLINE static bool take_short_path(X87State& fpu, u32 to, auto source) {
    constexpr u16 modes = 3 << precision_shift | 3 << rounding_shift;
    Stack stack(fpu);
    if ((fpu.control & modes) != (X87State{}.control & modes)) [[unlikely]]
      return false;
    if (!is_normal(stack, Register{to}) || !is_normal(stack, source)) [[unlikely]]
      return false;
    const fp::Wide result = Operation::unrounded(stack.number(to), operand(stack, source));
    if (result.is_zero() || !fp::is_well_in_range<Extended>(result)) [[unlikely]]
      return false;
    stack.env.rounding = fp::Rounding::nearest;
    stack.overwrite(to, fp::round_in_range<Extended>(result, stack.env));
    if (stack.report()) stack.pop(pops);
    return true;
  }

  [[gnu::noinline]] static void take_general_path(X87State& fpu, u32 to, auto source) {
    Stack stack(fpu);
    stack.obey_precision_control();
    stack.finish(to, Operation::general(stack.number(to), operand(stack, source), stack.env), pops);
  }

  REX64_INLINE static void apply(X87State& fpu, u32 to, auto source) {
    if (!take_short_path(fpu, to, source)) [[unlikely]]
      take_general_path(fpu, to, source);
  }

  static void run(Machine auto& m, auto from, Fpu /*fpu*/) { apply(m.cpu().x87, 0, m.read(from)); }

  static void run(Machine auto& m, Fpu /*fpu*/) {
    X87State& fpu = m.cpu().x87;
    const u32 named = Stack(fpu).named();
    const bool to_named = pops > 0 || fpu.last_opcode & 0x400;  // Opcode DC, as against D8.
    apply(fpu, to_named ? named : 0, Register{to_named ? 0 : named});
  }
};

template <class Operation>
constexpr auto& with_float = joined<forms<Op<Arithmetic<Operation>, Fpu>>,
                                    with_memory<Arithmetic<Operation>, From<fp::Double>, From<fp::Single>>>;
template <class Operation>
constexpr auto& with_integer = with_memory<Arithmetic<Operation>, From<i32>, From<i16>>;
template <class Operation>
constexpr auto& and_pop = forms<Op<Arithmetic<Operation, 1>, Fpu>>;

void square_root(Stack& stack) {
  stack.obey_precision_control();
  stack.finish(0, fp::square_root<Extended>(stack.number(0), stack.env));
}

template <bool negates>
void change_sign(Stack& stack) {
  const Extended x = stack.peek(0);
  stack.finish(0, stack.underflows(0) ? indefinite
                                      : Extended::from_fields(negates && !x.negative(), x.biased_exponent(), x.low));
}

constexpr Instruction arithmetic_rows[] = {
    {ZYDIS_MNEMONIC_FADD, with_float<Add>},
    {ZYDIS_MNEMONIC_FADDP, and_pop<Add>},
    {ZYDIS_MNEMONIC_FIADD, with_integer<Add>},
    {ZYDIS_MNEMONIC_FSUB, with_float<Subtract>},
    {ZYDIS_MNEMONIC_FSUBP, and_pop<Subtract>},
    {ZYDIS_MNEMONIC_FISUB, with_integer<Subtract>},
    {ZYDIS_MNEMONIC_FSUBR, with_float<Reversed<Subtract>>},
    {ZYDIS_MNEMONIC_FSUBRP, and_pop<Reversed<Subtract>>},
    {ZYDIS_MNEMONIC_FISUBR, with_integer<Reversed<Subtract>>},
    {ZYDIS_MNEMONIC_FMUL, with_float<Multiply>},
    {ZYDIS_MNEMONIC_FMULP, and_pop<Multiply>},
    {ZYDIS_MNEMONIC_FIMUL, with_integer<Multiply>},
    {ZYDIS_MNEMONIC_FDIV, with_float<Divide>},
    {ZYDIS_MNEMONIC_FDIVP, and_pop<Divide>},
    {ZYDIS_MNEMONIC_FIDIV, with_integer<Divide>},
    {ZYDIS_MNEMONIC_FDIVR, with_float<Reversed<Divide>>},
    {ZYDIS_MNEMONIC_FDIVRP, and_pop<Reversed<Divide>>},
    {ZYDIS_MNEMONIC_FIDIVR, with_integer<Reversed<Divide>>},
    {ZYDIS_MNEMONIC_FSQRT, on_stack<square_root>},
    {ZYDIS_MNEMONIC_FCHS, on_stack<change_sign<true>>},
    {ZYDIS_MNEMONIC_FABS, on_stack<change_sign<false>>},
};

}  // namespace

void add_arithmetic(Catalog& catalog) { catalog.add(arithmetic_rows); }

}  // namespace rex64::emu::x87
