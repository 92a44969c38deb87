#include "emu/native/symbol.hpp"

namespace rex64::emu::native {
namespace {

using enum Operation;

Symbol constant(i64 value, u8 size = 8) {
  const u32 unused = 64 - 8 * size;
  return {nullptr, value << unused >> unused};
}

const Step* step_behind(Symbol symbol) { return symbol.list ? &(*symbol.list)[symbol.number] : nullptr; }

bool is_constant(Symbol symbol, i64 value) { return !symbol.list && symbol.number == value; }

// The x in `x & mask`, or in an extension of that, if the mask keeps `bits`.
Symbol without_mask(Symbol symbol, i64 bits) {
  const Step* const step = step_behind(symbol);
  if (!step || step->kind != Step::Kind::compute || step->operation != bit_and) return symbol;
  const Step& mask = (*symbol.list)[step->inputs[1]];
  return mask.kind == Step::Kind::constant && mask.constant == bits ? Symbol{symbol.list, step->inputs[0]} : symbol;
}

// A register's low byte needs no extension when a mask drops the rest anyway.
Symbol without_extension(Symbol symbol) {
  const Step* const step = step_behind(symbol);
  const bool is_needless =
      step && step->kind == Step::Kind::extend && (*symbol.list)[step->inputs[0]].kind == Step::Kind::guest;
  return is_needless ? Symbol{symbol.list, step->inputs[0]} : symbol;
}

// Only these are ever applied to two constants.
i64 fold(Operation operation, u64 a, u64 b) {
  switch (operation) {
    case add:
      return a + b;
    case subtract:
      return a - b;
    case bit_and:
      return a & b;
    case bit_or:
      return a | b;
    case bit_xor:
      return a ^ b;
    default:
      return a << b;
  }
}

// Hosts shift and rotate only 4 or 8 bytes.
Symbol widen_for(Operation operation, u8 size, Symbol value) {
  const Symbol wide = extend(4, size, value, operation == signed_shift_right);
  if (operation != rotate_left && operation != rotate_right) return wide;
  return compute(multiply, 4, wide, constant(size == 1 ? 0x0101'0101 : 0x0001'0001));
}

}  // namespace

Symbol StepList::add(const Step& step) {
  const bool may_repeat =
      step.kind == Step::Kind::constant || step.kind == Step::Kind::extend || step.kind == Step::Kind::compute;
  for (StepId id = 0; may_repeat && id < size(); ++id) {
    const Step& old = (*this)[id];
    if (old.kind == step.kind && old.operation == step.operation && old.size == step.size &&
        old.number == step.number && old.inputs == step.inputs && old.constant == step.constant) {
      return {this, id};
    }
  }
  all_.push_back(step);
  return {this, size() - 1};
}

StepId StepList::id_of(Symbol symbol) { return (symbol.list ? symbol : add({.constant = symbol.number})).number; }

Question StepList::question_of(const Truth& truth) {
  if (truth.of == Question::Of::flags) return {truth.of, truth.condition};
  return {truth.of, truth.condition, truth.size, id_of(truth.a), id_of(truth.b)};
}

Symbol compute(Operation operation, u8 size, Symbol a, Symbol b) {
  if (!a.list && !b.list) return constant(fold(operation, a.number, b.number), size);
  if (operation >= shift_left && operation <= rotate_right) {
    if (size < 4) return compute(operation, 4, widen_for(operation, size, a), b);
    b = without_mask(b, 8 * size - 1);
  }
  if (operation == bit_and && !b.list && b.number >= 0 && b.number <= 0xff) a = without_extension(a);
  if (operation == add && is_constant(b, 0)) return a;

  StepList& list = a.list ? *a.list : *b.list;
  const StepId first = list.id_of(a);
  const StepId second = operation < leading_zeros ? list.id_of(b) : no_step;
  return list.add(
      {.kind = Step::Kind::compute, .operation = operation, .size = size, .inputs = {first, second, no_step}});
}

Symbol extend(u8 size, u8 from_size, Symbol from, bool is_signed) {
  if (!from.list) {
    const bool drops_sign = !is_signed && from_size < size;
    return constant(drops_sign ? from.number & ((i64{1} << 8 * from_size) - 1) : from.number, size);
  }
  if (size <= from_size) return from;
  return from.list->add({.kind = Step::Kind::extend,
                         .operation = is_signed ? signed_shift_right : shift_right,
                         .size = std::max<u8>(size, 4),
                         .number = from_size,
                         .inputs = {static_cast<StepId>(from.number), no_step, no_step}});
}

Truth compare(Condition condition, u8 size, Symbol a, Symbol b) {
  if (!a.list && !b.list)
    return {.a = constant(condition == Condition::z ? a.number == b.number : a.number < b.number)};
  StepList* const list = a.list ? a.list : b.list;
  const Step* const step = step_behind(a);
  if (condition == Condition::z && is_constant(b, 0) && step->kind == Step::Kind::compute &&
      step->operation == bit_and) {
    return {list, Question::Of::conjunction, condition, size, {list, step->inputs[0]}, {list, step->inputs[1]}};
  }
  return {list, Question::Of::difference, condition, size, a, b};
}

std::pair<Symbol, Symbol> sum_and_carry(u8 size, Symbol a, Symbol b, Symbol carry) {
  StepList& list = *carry.list;
  const Symbol sum = list.add(
      {.kind = Step::Kind::add_with_carry, .size = size, .inputs = {list.id_of(a), list.id_of(b), list.id_of(carry)}});
  return {sum, list.add({.kind = Step::Kind::carry_out})};
}

Symbol number_of(u8 size, const Truth& truth) {
  if (!truth.list) return truth.a;
  return truth.list->add({.kind = Step::Kind::truth, .size = size, .question = truth.list->question_of(truth)});
}

Symbol select(u8 size, const Truth& truth, Symbol yes, Symbol no) {
  if (!truth.list) return truth.a.number ? yes : no;
  StepList& list = *truth.list;
  return list.add({.kind = Step::Kind::select,
                   .size = size,
                   .inputs = {list.id_of(yes), list.id_of(no), no_step},
                   .question = list.question_of(truth)});
}

}  // namespace rex64::emu::native
