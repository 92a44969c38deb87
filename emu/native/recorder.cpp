#include "emu/native/recorder.hpp"

namespace rex64::emu::native {

using Kind = Step::Kind;

void RecordedFlags::add(const FlagRule& rule, std::initializer_list<Symbol> words, const Truth& condition) {
  if (!condition.list && !condition.a.number) return;
  Step step{.kind = Kind::set_flags, .size = rule.size, .rule = &rule};
  std::ranges::transform(words, step.inputs.begin(), [this](Symbol word) { return steps_.id_of(word); });
  if (condition.list) step.question = steps_.question_of(condition);
  plan_.replaces_flags = !condition.list && rule.group == FlagGroup::all;
  setter_ = steps_.add(step).number;
}

void RecordedFlags::choose_words() {
  if (!if_written_ && !if_unwritten_) return;
  Step& setter = steps_[setter_];
  StepId written = no_step;
  for (StepId id = 0; id < steps_.size(); ++id) {
    if (steps_[id].kind == Kind::write_guest || steps_[id].kind == Kind::write_memory) written = steps_[id].inputs[0];
  }
  const auto is = [this](StepId id, Operation operation) {
    return id != no_step && steps_[id].kind == Kind::compute && steps_[id].operation == operation;
  };
  if (if_written_ && is(written, Operation::subtract)) {
    setter.rule = if_written_;
    setter.inputs = {written, steps_[written].inputs[1], no_step};
  } else if (if_unwritten_ && written == no_step && is(setter.inputs[0], Operation::bit_and)) {
    setter.rule = if_unwritten_;
    setter.inputs = steps_[setter.inputs[0]].inputs;
  }
}

void Recorder::finish() {
  flags.choose_words();
  plan_.step_count = steps_.size();
}

Location Recorder::add_reference(const Reference& reference) {
  plan_.references[plan_.reference_count] = reference;
  return {Location::Kind::memory, plan_.reference_count++};
}

Location Recorder::locate(int position) {
  const Decoded& instruction = plan_.instruction;
  const Operand& operand = instruction.operands[position];
  if (operand.kind == OperandKind::gpr) {
    return {operand.is_high_byte ? Location::Kind::high_byte : Location::Kind::guest, operand.number};
  }
  if (operand.kind != OperandKind::memory) return constant(instruction.immediate);

  const MemoryAddress& memory = instruction.memory;
  Reference reference{static_cast<i64>(memory.displacement),
                      memory.base,
                      memory.index,
                      memory.shift,
                      static_cast<u8>(operand.size),
                      memory.alignment,
                      operand.is_written ? Access::write : Access::read};
  if (memory.segment >= Segment::fs) {
    if (memory.base != no_register) reference.index = memory.base;
    reference.base = memory.segment == Segment::fs ? fs_base_number : gs_base_number;
  }
  return add_reference(reference);
}

Symbol Recorder::read(const Location& from, u8 size) {
  const auto guest_register = [this](u8 number) { return steps_.add({.kind = Kind::guest, .number = number}); };
  const auto id_if_any = [&](u8 number) {
    return number == no_register ? no_step : steps_.id_of(guest_register(number));
  };
  const MemoryAddress& sum = plan_.instruction.memory;
  switch (from.kind) {
    case Location::Kind::high_byte:
      return native::compute(Operation::shift_right, 4, guest_register(from.number), {nullptr, 8});
    case Location::Kind::memory:
      return steps_.add({.kind = Kind::memory, .size = size, .number = from.number});
    case Location::Kind::address:
      return steps_.add({.kind = Kind::address,
                         .size = size,
                         .number = sum.shift,
                         .inputs = {id_if_any(sum.base), id_if_any(sum.index), no_step},
                         .constant = static_cast<i64>(sum.displacement)});
    default:
      return guest_register(from.number);
  }
}

void Recorder::write(const Location& to, u8 size, Symbol value) {
  if (to.kind == Location::Kind::high_byte) {
    const Argument<u64> whole = fixed(Gpr(to.number));
    return write(whole, (read(whole) & ~u64{0xff00}) | Value<u64>(Value<u8>(value)) << 8);
  }
  const bool is_register = to.kind == Location::Kind::guest;
  if (is_register) note_write(to.number, size, value);
  steps_.add({.kind = is_register ? Kind::write_guest : Kind::write_memory,
              .size = size,
              .number = to.number,
              .inputs = {steps_.id_of(value), no_step, no_step}});
}

// A pointer that only moves by a constant keeps its translation.
void Recorder::note_write(u8 number, u8 size, Symbol value) {
  const auto distance = [&]() -> std::optional<i64> {
    if (!value.list || size != 8 || plan_.moved_register != no_register) return std::nullopt;
    const Step& step = steps_[value.number];
    const auto [first, second, third] = step.inputs;
    if (first == no_step || steps_[first].kind != Kind::guest || steps_[first].number != number) return std::nullopt;
    if (step.kind == Kind::address && second == no_step) return step.constant;
    if (step.kind != Kind::compute || step.operation > Operation::subtract) return std::nullopt;
    if (steps_[second].kind != Kind::constant) return std::nullopt;
    return step.operation == Operation::add ? steps_[second].constant : -steps_[second].constant;
  }();
  if (distance && *distance == static_cast<i16>(*distance)) {
    plan_.moved_register = number;
    plan_.moved_by = static_cast<i32>(*distance);
  } else {
    plan_.written_registers |= 1 << number;
  }
}

bool Recorder::defer_if(const Truth& condition) {
  plan_.can_defer = true;
  steps_.add({.kind = Kind::defer_if, .question = steps_.question_of(condition)});
  return false;
}

void Recorder::branch(const Truth& condition) {
  plan_.flow = Plan::Flow::branch_if;
  plan_.branch_question = steps_.question_of(condition);
}

bool Recorder::jump_as_before(Value<u64> target) {
  plan_.flow = Plan::Flow::jump;
  if (target.symbol.list) plan_.computed_target = steps_.id_of(target.symbol);
  return true;
}

bool Recorder::return_to(Value<u64> target) {
  jump_as_before(target);
  plan_.flow = Plan::Flow::return_to;
  return true;
}

}  // namespace rex64::emu::native
