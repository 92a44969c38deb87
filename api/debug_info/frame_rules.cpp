// Applies a row of the call frame table to registers, with the expressions that toolchains put there: those for the
// PLT, for signal frames and for stacks that a function has realigned.
#include "api/debug_info/call_frames.hpp"

namespace rex64::api::dwarf {
namespace {

// DW_OP_. Each of lit0 and breg0 starts a run of 32.
enum ExpressionOp : u8 {
  deref = 0x06,
  const1u = 0x08,
  const8s = 0x0f,
  constu,
  consts,
  dup,
  drop,
  bit_and = 0x1a,
  minus = 0x1c,
  mul = 0x1e,
  bit_or = 0x21,
  plus,
  plus_uconst,
  shl,
  shr,
  ge = 0x2a,
  lit0 = 0x30,
  breg0 = 0x70,
};
constexpr u8 run_length = 32;

u64 value_of(const FrameRegisters& registers, u64 number) {
  if (number >= registers.size()) throw Damaged{};
  return registers[number];
}

u64 combine(u8 op, u64 left, u64 right) {
  switch (op) {
    case bit_and:
      return left & right;
    case bit_or:
      return left | right;
    case plus:
      return left + right;
    case minus:
      return left - right;
    case mul:
      return left * right;
    case shl:
      return right < 64 ? left << right : 0;
    case shr:
      return right < 64 ? left >> right : 0;
    case ge:
      return static_cast<i64>(left) >= static_cast<i64>(right);
    default:
      throw Damaged{};
  }
}

u64 evaluate(Bytes expression, std::vector<u64> stack, const FrameRegisters& registers, const WordReader& read_word,
             Fuel& fuel) {
  const auto pop = [&stack] {
    if (stack.empty()) throw Damaged{};
    const u64 top = stack.back();
    stack.pop_back();
    return top;
  };
  for (Reader reader(expression); !reader.is_done(); fuel.burn()) {
    const u8 op = reader.read<u8>();
    if (op >= lit0 && op < lit0 + run_length) {
      stack.push_back(op - lit0);
    } else if (op >= breg0 && op < breg0 + run_length) {
      stack.push_back(value_of(registers, op - breg0) + reader.leb128(true));
    } else if (op >= const1u && op <= const8s) {
      stack.push_back(reader.number(u64{1} << (op - const1u) / 2, op % 2 != 0));
    } else if (op == constu || op == consts) {
      stack.push_back(reader.leb128(op == consts));
    } else if (op == plus_uconst) {
      stack.push_back(pop() + reader.leb128());
    } else if (op == deref) {
      stack.push_back(read_word(pop()));
    } else if (const u64 top = pop(); op == dup) {
      stack.insert(stack.end(), {top, top});
    } else if (op != drop) {
      stack.push_back(combine(op, pop(), top));
    }
  }
  return pop();
}

}  // namespace

FrameRegisters FrameRules::caller_of(const FrameRegisters& callee, const WordReader& read_word, Fuel& fuel) const {
  const u64 cfa = cfa_expression.empty() ? value_of(callee, cfa_register) + cfa_offset
                                         : evaluate(cfa_expression, {}, callee, read_word, fuel);
  FrameRegisters caller = callee;
  caller[stack_pointer] = cfa;
  for (std::size_t i = 0; i < registers.size(); ++i) {
    using enum Rule::Kind;
    const Rule& rule = registers[i];
    if (rule.kind == same || rule.kind == undefined) continue;
    const bool has_expression = rule.kind == saved_at_expression || rule.kind == is_expression;
    const u64 value = has_expression             ? evaluate(rule.expression, {cfa}, callee, read_word, fuel)
                      : rule.kind == in_register ? value_of(callee, rule.number)
                                                 : cfa + rule.number;
    caller[i] = rule.kind == saved_at_offset || rule.kind == saved_at_expression ? read_word(value) : value;
  }
  return caller;
}

}  // namespace rex64::api::dwarf
