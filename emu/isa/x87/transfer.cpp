// The x87's loads, stores and moves.
#include "emu/float/elementary.hpp"
#include "emu/float/extended.hpp"
#include "emu/isa/x87/operands.hpp"
#include "emu/isa/x87/rows.hpp"

namespace rex64::emu::x87 {
namespace {

// Of a number that is zero or normal in 80 bits.
Extended exactly(Number x) {
  return Extended::from_fields(x.negative, x.is_zero() ? 0 : x.exponent + Extended::bias, x.significand);
}

[[gnu::noinline]] void load_special(X87State& fpu, Number x) {
  Stack stack(fpu);
  stack.env.masked |= fp::exception::denormal;  // Unmasked, it still does not stop a load.
  stack.finish_push(fp::convert<Extended>(x, stack.env));
}

struct Load {
  template <class Source>
  static void run(Machine auto& m, Source from, Fpu /*fpu*/) {
    const auto value = m.read(from);
    if constexpr (std::is_same_v<ValueOf<Source>, ExtendedInMemory>) {
      Stack(m).finish_push({value.low, value.high});
    } else {
      const Number x = number_of(value);
      if (x.kind > Number::Kind::finite || x.denormal) [[unlikely]]
        return load_special(m.cpu().x87, x);
      Stack(m).finish_push(exactly(x));
    }
  }
};

void load_register(Stack& stack) { stack.finish_push(stack.bits(stack.named())); }

void load_zero(Stack& stack) { stack.finish_push(fp::zero<Extended>(false)); }

// A constant obeys rounding control, but reports nothing.
template <const fp::Wide& value>
void load_constant(Stack& stack) {
  fp::Environment unheard = stack.env;
  stack.finish_push(fp::round_in_range<Extended>(value, unheard));
}

// ST(0) as a T.
template <class T>
REX64_INLINE T converted_top(Stack& stack) {
  if constexpr (std::is_same_v<T, ExtendedInMemory>) {
    const Extended x = stack.bits(0);
    return {x.low, x.high};
  } else if constexpr (std::is_same_v<T, fp::PackedDecimal>) {
    return fp::to_decimal(stack.number(0), stack.env);
  } else if constexpr (std::is_integral_v<T>) {
    return fp::to_integer<T>(stack.number(0), stack.env);
  } else {
    return fp::convert<T>(stack.number(0).unflagged(), stack.env);
  }
}

template <int pops, bool truncates = false>
struct Store {
  template <class Destination>
  static void run(Machine auto& m, Destination to, Fpu /*fpu*/) {
    Stack stack(m);
    if (truncates) stack.env.rounding = fp::Rounding::toward_zero;
    const auto value = converted_top<ValueOf<Destination>>(stack);
    if (!stack.report_store()) [[unlikely]]
      return;
    m.write(to, value);
    stack.pop(pops);
  }
};

template <int pops>
void store_register(Stack& stack) {
  stack.finish(stack.named(), stack.bits(0), pops);
}

// An undocumented encoding of FSTP, which does not mind an empty ST(0).
void store_register_unchecked(Stack& stack) {
  if (!stack.is_empty(0)) return store_register<1>(stack);
  if (stack.report()) stack.pop();
}

void exchange(Stack& stack) {
  const Extended top = stack.bits(0);
  const Extended other = stack.bits(stack.named());
  if (!stack.report()) [[unlikely]]
    return;
  stack.set(0, other);
  stack.set(stack.named(), top);
}

template <Condition condition>
struct MoveIf {
  static void run(Machine auto& m, Fpu /*fpu*/) {
    Stack stack(m);
    const u32 other = stack.named();
    if (stack.underflows(0) || stack.underflows(other)) return stack.finish(0, indefinite);
    stack.overwrite(0, stack.peek(m.flags.template holds<condition>() ? other : 0));
  }
};

template <int pops>
void free_register(Stack& stack) {
  stack.set_codes(c1, 0);
  stack.free(stack.named());
  stack.pop(pops);
}

template <u32 steps>
void rotate(Stack& stack) {
  stack.set_codes(c1, 0);
  stack.rotate(steps);
}

void do_nothing(Stack& /*stack*/) {}

constexpr Instruction transfer_rows[] = {
    {ZYDIS_MNEMONIC_FLD, with_memory<Load, From<ExtendedInMemory>, From<fp::Double>, From<fp::Single>>},
    {ZYDIS_MNEMONIC_FLD, on_stack<load_register>},
    {ZYDIS_MNEMONIC_FILD, with_memory<Load, From<i64>, From<i32>, From<i16>>},
    {ZYDIS_MNEMONIC_FBLD, with_memory<Load, From<fp::PackedDecimal>>},
    {ZYDIS_MNEMONIC_FLDZ, on_stack<load_zero>},
    {ZYDIS_MNEMONIC_FLD1, on_stack<load_constant<fp::one>>},
    {ZYDIS_MNEMONIC_FLDPI, on_stack<load_constant<fp::pi>>},
    {ZYDIS_MNEMONIC_FLDL2T, on_stack<load_constant<fp::log2_10>>},
    {ZYDIS_MNEMONIC_FLDL2E, on_stack<load_constant<fp::log2_e>>},
    {ZYDIS_MNEMONIC_FLDLG2, on_stack<load_constant<fp::log10_2>>},
    {ZYDIS_MNEMONIC_FLDLN2, on_stack<load_constant<fp::ln_2>>},

    {ZYDIS_MNEMONIC_FST, with_memory<Store<0>, To<fp::Double>, To<fp::Single>>},
    {ZYDIS_MNEMONIC_FST, on_stack<store_register<0>>},
    {ZYDIS_MNEMONIC_FSTP, with_memory<Store<1>, To<ExtendedInMemory>, To<fp::Double>, To<fp::Single>>},
    {ZYDIS_MNEMONIC_FSTP, on_stack<store_register<1>>},
    {ZYDIS_MNEMONIC_FSTPNCE, on_stack<store_register_unchecked>},
    {ZYDIS_MNEMONIC_FIST, with_memory<Store<0>, To<i32>, To<i16>>},
    {ZYDIS_MNEMONIC_FISTP, with_memory<Store<1>, To<i64>, To<i32>, To<i16>>},
    {ZYDIS_MNEMONIC_FISTTP, with_memory<Store<1, true>, To<i64>, To<i32>, To<i16>>},
    {ZYDIS_MNEMONIC_FBSTP, with_memory<Store<1>, To<fp::PackedDecimal>>},

    {ZYDIS_MNEMONIC_FXCH, on_stack<exchange>},
    {ZYDIS_MNEMONIC_FCMOVB, forms<Op<MoveIf<Condition::b>, Fpu>>},
    {ZYDIS_MNEMONIC_FCMOVE, forms<Op<MoveIf<Condition::z>, Fpu>>},
    {ZYDIS_MNEMONIC_FCMOVBE, forms<Op<MoveIf<Condition::be>, Fpu>>},
    {ZYDIS_MNEMONIC_FCMOVU, forms<Op<MoveIf<Condition::p>, Fpu>>},
    {ZYDIS_MNEMONIC_FCMOVNB, forms<Op<MoveIf<Condition::nb>, Fpu>>},
    {ZYDIS_MNEMONIC_FCMOVNE, forms<Op<MoveIf<Condition::nz>, Fpu>>},
    {ZYDIS_MNEMONIC_FCMOVNBE, forms<Op<MoveIf<Condition::nbe>, Fpu>>},
    {ZYDIS_MNEMONIC_FCMOVNU, forms<Op<MoveIf<Condition::np>, Fpu>>},

    {ZYDIS_MNEMONIC_FFREE, on_stack<free_register<0>>},
    {ZYDIS_MNEMONIC_FFREEP, on_stack<free_register<1>>},
    {ZYDIS_MNEMONIC_FINCSTP, on_stack<rotate<1>>},
    {ZYDIS_MNEMONIC_FDECSTP, on_stack<rotate<7>>},
    {ZYDIS_MNEMONIC_FNOP, on_stack<do_nothing>},
};

}  // namespace

void add_transfer(Catalog& catalog) { catalog.add(transfer_rows); }

}  // namespace rex64::emu::x87
