#include "emu/native/lowering.hpp"

namespace rex64::emu::native {
namespace {

using Kind = Step::Kind;
using Word = PendingFlags::Word;

bool sets_flags(const Step& step) { return step.kind == Kind::set_flags || step.kind == Kind::set_carry; }
bool is_conditional(const Step& step) { return step.question.of != Question::Of::nothing; }
bool is_write(const Step& step) { return step.kind == Kind::write_guest || step.kind == Kind::write_memory; }

}  // namespace

Lowering::Lowering(const Context& context, const Plan& plan, std::span<const Step> steps, std::span<const Place> memory,
                   bool are_flags_observed)
    : out_(context.shop.out),
      context_(context),
      plan_(plan),
      steps_(steps),
      memory_(memory),
      are_flags_observed_(are_flags_observed) {
  count_uses();
}

bool Lowering::is_wanted(const Step& step) const {
  return step.is_effect() && (are_flags_observed_ || !sets_flags(step));
}

void Lowering::count_uses() {
  if (plan_.computed_target != no_step) ++states_[plan_.computed_target].uses;
  for (StepId id = steps_.size(); id-- > 0;) {
    const Step& step = steps_[id];
    if (!is_wanted(step) && states_[id].uses == 0) continue;
    for (const StepId input : {step.inputs[0], step.inputs[1], step.inputs[2], step.question.a, step.question.b}) {
      if (input == no_step) continue;
      ++states_[input].uses;
      states_[input].flag_uses += sets_flags(step) && !is_conditional(step);
    }
  }
}

// Leaves are bound in the order that they were read, so that later writes cannot change them unnoticed.
void Lowering::bind_leaf(StepId id) {
  const Step& step = steps_[id];
  State& state = states_[id];
  if (state.uses == 0 || state.place) return;
  if (step.kind == Kind::constant) state.place = Place::constant(step.constant);
  if (step.kind == Kind::guest) {
    state.place = context_.shop.home(step.number);
    state.guest = step.number;
  }
  if (step.kind == Kind::memory) {
    state.place = memory_[step.number];
    if (state.uses > 1 || state.flag_uses > 0) to_temporary(id, step.size);
  }
}

void Lowering::to_temporary(StepId id, u8 size) {
  State& state = states_[id];
  const Place temporary = context_.temporaries.take();
  if (size < 4 && !state.place.is_constant()) {
    out_.extend(4, temporary, size, state.place, false);
  } else {
    out_.move(std::max<u8>(size, 4), temporary, state.place);
  }
  state.place = temporary;
  state.guest = no_register;
  state.is_temporary = true;
}

Place Lowering::operand(StepId id, u8 size, bool allows_constant) {
  if (id == no_step) return {};
  const Place place = evaluate(id);
  if (place.is_constant() && (!allows_constant || place.value != static_cast<i32>(place.value))) to_temporary(id, size);
  return states_[id].place;
}

void Lowering::used(StepId id) {
  if (id == no_step) return;
  State& state = states_[id];
  if (--state.uses == 0 && state.is_temporary) context_.temporaries.release(state.place);
}

// Call it once the operands have their places, just before the operation.
Place Lowering::destination(StepId id, const Step* write) {
  const Step& step = steps_[id];
  for (const StepId input : {step.inputs[0], step.inputs[1], step.inputs[2], step.question.a, step.question.b})
    used(input);
  State& state = states_[id];
  const bool is_direct = write && write->size == step.size && (write->kind == Kind::write_guest || state.uses == 1);
  if (is_direct) {
    make_room(*write, &step);
    state.guest = write->kind == Kind::write_guest ? write->number : no_register;
    return state.place = place_of(*write);
  }
  state.is_temporary = true;
  return state.place = context_.temporaries.take();
}

FlagComparison Lowering::compare(const Question& question) {
  if (question.of != Question::Of::flags) {
    const auto of = question.of == Question::Of::difference ? Comparison::Of::difference : Comparison::Of::conjunction;
    return {{of, question.condition, question.size, operand(question.a, question.size),
             operand(question.b, question.size)}};
  }
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the trace's writer has seen to it.
  FlagComparison found = context_.flags.comparison(context_.shop, question.condition).value();
  context_.temporaries.hold(found.a);
  context_.temporaries.hold(found.b);
  context_.temporaries.hold(found.operand);
  if (found.operation) {
    const Place before = context_.temporaries.take();
    out_.compute(*found.operation, found.size, before, found.a, found.operand);
    found.a = before;
  }
  return found;
}

Place Lowering::evaluate(StepId id, const Step* write) {
  if (states_[id].place) return states_[id].place;
  const Step& step = steps_[id];
  const auto [first, second, third] = step.inputs;
  const u8 size = step.size;
  switch (step.kind) {
    case Kind::address: {
      const AddressSum sum{operand(first, 8), operand(second, 8), step.number, step.constant};
      out_.add_up(size, destination(id, write), sum);
      break;
    }
    case Kind::extend: {
      const Place from = operand(first, step.number);
      out_.extend(size, destination(id, write), step.number, from, step.operation == Operation::signed_shift_right);
      break;
    }
    case Kind::compute: {
      const bool takes_no_constant = step.operation > Operation::multiply && step.operation < Operation::shift_left;
      const Place a = operand(first, size, step.operation < Operation::multiply);
      const Place b = operand(second, size, !takes_no_constant);
      out_.compute(step.operation, size, destination(id, write), a, b);
      break;
    }
    case Kind::add_with_carry:
      add_with_carry(id, write);
      break;
    case Kind::select: {
      const Place yes = operand(first, size, false);
      const Place no = operand(second, size, false);
      const Comparison comparison = compare(step.question);
      out_.select(size, destination(id, write), comparison, yes, no);
      break;
    }
    default: {
      const FlagComparison comparison = compare(step.question);
      const bool is_the_bit = comparison.is_of_bit && comparison.condition == Condition::nz && size >= 4;
      if (is_the_bit && !write) context_.temporaries.release(comparison.a);
      const Place to = destination(id, write);
      is_the_bit ? out_.extend(size, to, 1, comparison.a, false) : out_.set_if(size, to, comparison);
    }
  }
  return states_[id].place;
}

// The carry in is a temporary that has no other use, and it becomes the carry out.
void Lowering::add_with_carry(StepId id, const Step* write) {
  const auto [first, second, third] = steps_[id].inputs;
  const u8 size = steps_[id].size;
  const Place carry = states_[third].place;
  states_[third].is_temporary = false;
  states_[id + 1].place = carry;
  const Place a = operand(first, size);
  const Place b = operand(second, size);
  out_.add_with_carry(size, destination(id, write), a, b, carry);
}

Place Lowering::place_of(const Step& write) const {
  return write.kind == Kind::write_guest ? context_.shop.home(write.number) : memory_[write.number];
}

void Lowering::for_each_flag_word(auto visit) const {
  for (const Step& step : steps_) {
    if (!sets_flags(step) || !is_wanted(step) || is_conditional(step)) continue;
    const u8 first = step.rule ? PendingFlags::first_word_of(step.rule->group) : Word::carry;
    for (u8 i = 0; i < step.inputs.size() && step.inputs[i] != no_step; ++i)
      visit(step, step.inputs[i], Word(first + i));
  }
}

// Saves whatever is still needed from the place that is about to be written. `reader` is the step that will write it,
// whose operands must stay as they are till then.
void Lowering::make_room(const Step& write, const Step* reader) {
  start_flags();
  const bool is_guest = write.kind == Kind::write_guest;
  if (is_guest) context_.flags.before_writing(context_.shop, write.number);
  for (StepId id = 0; id < plan_.step_count; ++id) {
    State& state = states_[id];
    const bool is_there = is_guest ? state.guest == write.number : state.place.kind == Place::Kind::memory;
    if (state.uses == 0 || !is_there) continue;
    if (state.uses > state.flag_uses) {
      if (reader) hold_operands(*reader);
      to_temporary(id, is_guest ? 8 : steps_[id].size);
      continue;
    }
    for_each_flag_word([&](const Step& /*setter*/, StepId input, Word word) {
      if (input == id) out_.move(8, PendingFlags::stored_place(context_.shop, word), state.place);
    });
    state.uses = 0;
  }
}

void Lowering::hold_operands(const Step& step) {
  for (const StepId input : {step.inputs[0], step.inputs[1], step.inputs[2], step.question.a, step.question.b}) {
    if (input != no_step && states_[input].is_temporary) context_.temporaries.hold(states_[input].place);
  }
}

void Lowering::write(const Step& write) {
  const StepId id = write.inputs[0];
  const bool is_new = !states_[id].place;
  const Place value = evaluate(id, &write);
  const bool is_done = is_new && !states_[id].is_temporary;
  --states_[id].uses;
  if (!is_done) {
    make_room(write, nullptr);
    out_.move(write.size, place_of(write), value);
  }
  if (states_[id].uses == 0 && states_[id].is_temporary) context_.temporaries.release(states_[id].place);
}

// The old flags have been read by now.
void Lowering::start_flags() {
  if (std::exchange(has_started_flags_, true)) return;
  if (!are_flags_observed_) context_.flags = {};
  for (const Step& step : steps_) {
    if (!is_wanted(step) || is_conditional(step)) continue;
    if (step.kind == Kind::set_flags) context_.flags.set(context_.shop.rules, *step.rule);
    if (step.kind == Kind::set_carry) context_.flags.set_carry();
  }
}

void Lowering::end_flags() {
  start_flags();
  PendingFlags& flags = context_.flags;
  for_each_flag_word([&](const Step& setter, StepId id, Word word) {
    if (states_[id].uses == 0) return;  // make_room() has stored it.
    const Place place = evaluate(id);
    if (place.is_constant() && place.value == static_cast<i32>(place.value)) {
      flags.place_constant(word, static_cast<i32>(place.value));
    } else if (states_[id].guest != no_register) {
      flags.place_in_guest(word, states_[id].guest);
    } else {
      out_.move(setter.size, PendingFlags::stored_place(context_.shop, word), place);
      if (place.is_register()) flags.note_copy(word, place.number);
    }
  });
  const auto shows_result = [](const Step& step) {
    return step.rule && step.rule->shows_result && step.rule->group == FlagGroup::all;
  };
  const auto written = std::ranges::find_if(steps_, is_write);
  if (are_flags_observed_ && plan_.replaces_flags && std::ranges::any_of(steps_, shows_result) &&
      written->kind == Kind::write_guest && written->size == std::ranges::find_if(steps_, shows_result)->size) {
    flags.note_result(written->number);
  }
}

// A shift by zero leaves the flags alone. A branch would be mispredicted, so the stores go elsewhere in that case.
void Lowering::set_flags_if(const Step& step) {
  constexpr u64 distance = offsetof(Frame, ignored_flags) - offsetof(Frame, flags);
  static_assert(std::has_single_bit(distance));
  const Workshop& shop = context_.shop;
  context_.flags.store(shop);
  context_.flags = {};

  const Place base = Place::reg(context_.temporaries.take_register().number);
  Comparison is_ignored = compare(step.question);
  is_ignored.condition = opposite(is_ignored.condition);
  out_.set_if(8, base, is_ignored);
  used(step.question.a);
  used(step.question.b);
  out_.add_up(8, base, {Place::reg(out_.frame_register()), base, std::countr_zero(distance)});

  const Word first = PendingFlags::first_word_of(step.rule->group);
  for (u8 i = 0; i < step.rule->word_count; ++i) {
    const i64 offset = PendingFlags::stored_place(shop, Word(first + i)).value;
    out_.move(step.size, Place::memory(base.number, offset), evaluate(step.inputs[i]));
    used(step.inputs[i]);
  }
  PendingFlags layer;
  layer.set(shop.rules, *step.rule);
  layer.store(shop, base.number);
  context_.temporaries.release(base);
}

std::pair<u8, u8> Lowering::computed_target() {
  const StepId id = plan_.computed_target;
  bind_leaf(id);
  const Place target = states_[id].place;
  const Place spare = Place::reg(context_.temporaries.take_register().number);
  used(id);
  if (target.is_register()) return {target.number, spare.number};
  out_.move(8, spare, target);
  return {spare.number, spare.number};
}

void Lowering::perform() {
  const bool has_flag_effect = std::ranges::any_of(steps_, sets_flags);
  for (StepId id = 0; id < plan_.step_count; ++id) {
    const Step& step = steps_[id];
    bind_leaf(id);
    if (has_flag_effect && step.question.of == Question::Of::flags && states_[id].uses > 0) evaluate(id);
    if (is_write(step)) write(step);
    if (step.kind == Kind::set_flags && is_wanted(step) && is_conditional(step)) set_flags_if(step);
    if (step.kind == Kind::defer_if) {
      const Comparison comparison = compare(step.question);
      out_.jump_if(comparison, context_.give_up());
      used(step.question.a);
      used(step.question.b);
    }
  }
  end_flags();
}

}  // namespace rex64::emu::native
