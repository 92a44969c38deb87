// The x87's remainders, scaling and transcendental functions.
#include "emu/float/extended.hpp"
#include "emu/isa/x87/operands.hpp"
#include "emu/isa/x87/rows.hpp"

namespace rex64::emu::x87 {
namespace {

using UnaryFunction = Extended(Number, fp::Environment&);
using BinaryFunction = Extended(Number, Number, fp::Environment&);

template <UnaryFunction function>
void replace_top(Stack& stack) {
  stack.finish(0, function(stack.number(0), stack.env));
}

// With a pop, the result replaces both operands.
template <BinaryFunction function, int pops>
void combine(Stack& stack) {
  stack.finish(pops, function(stack.number(0), stack.number(1), stack.env), pops);
}

template <fp::Rounding quotient_rounding>
void remainder(Stack& stack) {
  const fp::Remainder result = fp::remainder(stack.number(0), stack.number(1), quotient_rounding, stack.env);
  stack.set_codes(c2, 0);
  if (!stack.report()) return;
  stack.set(0, result.value);
  if (fp::unpack(result.value).is_nan()) return;
  const auto bit = [&](int i) { return u16(result.quotient >> i & 1); };
  stack.set_codes(condition_codes, bit(2) * c0 | bit(1) * c3 | bit(0) * c1 | result.partial * c2);
}

// ST(0) becomes two results, of which the second is pushed.
template <std::pair<Extended, Extended> function(Number, fp::Environment&)>
void split(Stack& stack) {
  const bool faults = stack.underflows(0) || stack.overflows();
  const auto [first, second] = faults ? std::pair(indefinite, indefinite) : function(stack.number(0), stack.env);
  if (!stack.report()) return;
  stack.set(0, first);
  stack.push(second);
}

std::pair<Extended, Extended> sine_and_cosine(Number x, fp::Environment& env) {
  const Extended cosine = fp::fcos(x, env);  // First, since C1 is to speak of the sine.
  return {fp::fsin(x, env), cosine};
}

std::pair<Extended, Extended> tangent_and_one(Number x, fp::Environment& env) {
  const Extended tangent = fp::fptan(x, env);
  return {tangent, fp::unpack(tangent).is_nan() ? tangent : fp::two_to<Extended>(0)};
}

// C2 tells the program that the angle is too large, and that it must reduce it itself.
template <void (&function)(Stack&), bool pushes = false>
void trigonometric(Stack& stack) {
  const bool faults = stack.is_empty(0) || (pushes && !stack.is_empty(7));
  const bool refuses = !faults && fp::is_angle_too_large(stack.number(0));
  stack.set_codes(c1 | c2, refuses * c2);
  if (!refuses) function(stack);
}

constexpr Instruction functions_rows[] = {
    {ZYDIS_MNEMONIC_FRNDINT, on_stack<replace_top<fp::round_to_integer<Extended>>>},
    {ZYDIS_MNEMONIC_FSCALE, on_stack<combine<fp::scale, 0>>},
    {ZYDIS_MNEMONIC_FXTRACT, on_stack<split<fp::extract>>},
    {ZYDIS_MNEMONIC_FPREM, on_stack<remainder<fp::Rounding::toward_zero>>},
    {ZYDIS_MNEMONIC_FPREM1, on_stack<remainder<fp::Rounding::nearest>>},
    {ZYDIS_MNEMONIC_F2XM1, on_stack<replace_top<fp::f2xm1>>},
    {ZYDIS_MNEMONIC_FYL2X, on_stack<combine<fp::fyl2x, 1>>},
    {ZYDIS_MNEMONIC_FYL2XP1, on_stack<combine<fp::fyl2xp1, 1>>},
    {ZYDIS_MNEMONIC_FPATAN, on_stack<combine<fp::fpatan, 1>>},
    {ZYDIS_MNEMONIC_FSIN, on_stack<trigonometric<replace_top<fp::fsin>>>},
    {ZYDIS_MNEMONIC_FCOS, on_stack<trigonometric<replace_top<fp::fcos>>>},
    {ZYDIS_MNEMONIC_FSINCOS, on_stack<trigonometric<split<sine_and_cosine>, true>>},
    {ZYDIS_MNEMONIC_FPTAN, on_stack<trigonometric<split<tangent_and_one>, true>>},
};

}  // namespace

void add_functions(Catalog& catalog) { catalog.add(functions_rows); }

}  // namespace rex64::emu::x87
