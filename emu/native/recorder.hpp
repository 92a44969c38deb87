// The third machine. It performs a definition on symbols, and so writes down what the instruction does.
#pragma once

#include "emu/native/flag_rules.hpp"
#include "emu/native/symbol.hpp"

namespace rex64::emu::native {

// Where an operand is.
struct Location {
  enum class Kind : u8 { constant, guest, high_byte, memory, address };
  Kind kind = Kind::constant;
  u8 number = 0;  // Of the register or the reference.
  i64 constant = 0;
};

template <class T>
struct Argument : Location {
  using Value = native::Value<T>;
};

// What Flags is to the other two machines.
class RecordedFlags {
 public:
  RecordedFlags(Plan& plan, StepList& steps) : plan_(plan), steps_(steps) {}

  template <Condition condition>
  Truth holds() {
    plan_.conditions |= bit_for(condition);
    return {&steps_, Question::Of::flags, condition};
  }
  Truth carry() { return holds<Condition::b>(); }
  Truth overflow() { return holds<Condition::o>(); }

  template <class Rule, class T, class... Same>
  void set(Value<T> first, Same... others) {
    set_if<Rule>({.a = {nullptr, 1}}, first, others...);
  }
  template <class Rule, class T, class... Same>
  void set_if(const Truth& condition, Value<T> first, Same... others) {
    add(rule_for<Rule, T, 1 + sizeof...(others)>, {first.symbol, others.symbol...}, condition);
  }

  template <class T>
  void set_subtraction(Value<T> minuend, Value<T> subtrahend) {
    set<ByDifference>(minuend, subtrahend);
    if_written_ = &rule_for<ByDifferenceAfter, T, 2>;
  }
  template <class T>
  void set_addition(Value<T> sum, Value<T> addend) {
    set<BySumAfter>(sum, addend);
  }
  template <class T>
  void set_logic(Value<T> result) {
    set<ByDifference>(result, Value<T>(0));
    if_unwritten_ = &rule_for<ByConjunction, T, 2>;
  }
  void set_subtraction(u64 /*zero*/, u64 /*zero*/) { add(rule_for<ByZero, u64, 0>, {}, {.a = {nullptr, 1}}); }
  template <class T>
  void set_carry(Value<T> carry) {
    steps_.add({.kind = Step::Kind::set_carry, .size = 1, .inputs = {steps_.id_of(carry.symbol), no_step, no_step}});
  }

  // Once the writes are known: prefers words that will be in registers anyway.
  void choose_words();

 private:
  void add(const FlagRule& rule, std::initializer_list<Symbol> words, const Truth& condition);

  Plan& plan_;
  StepList& steps_;
  StepId setter_ = no_step;
  const FlagRule* if_written_ = nullptr;
  const FlagRule* if_unwritten_ = nullptr;
};

class Recorder {
  StepList steps_;

 public:
  static constexpr bool is_careful = false;

  Recorder(Plan& plan, std::vector<Step>& steps) : steps_(steps), flags(plan, steps_), plan_(plan) {}
  void finish();

  // Operands.
  template <class T>
  Argument<T> operand(int position) {
    return {locate(position)};
  }
  template <class T = u64>
  static Argument<T> fixed(Gpr number) {
    return {{Location::Kind::guest, number}};
  }
  template <class T = u64>
  static Argument<T> constant(u64 value) {
    return {{Location::Kind::constant, 0, static_cast<i64>(value)}};
  }
  Argument<u64> stack_slot(Gpr base, i64 offset, Access access) {
    return {add_reference({.displacement = offset, .base = base, .size = 8, .access = access})};
  }
  Location locate(int position);

  // The vocabulary of emu/interpreter/machine.hpp.
  RecordedFlags flags;

  template <class T>
  Value<T> read(const Argument<T>& from) {
    return from.kind == Location::Kind::constant ? Value<T>(from.constant) : Value<T>(read(from, sizeof(T)));
  }
  template <class T>
  void write(const Argument<T>& to, typename Argument<T>::Value value) {
    write(to, sizeof(T), value.symbol);
  }
  // A register that is not written keeps its upper half too.
  template <class T>
  void write_if(const Truth& condition, const Argument<T>& to, typename Argument<T>::Value value) {
    if (to.kind == Location::Kind::memory) return write(to, select(condition, value, read(to)));
    const Argument<u64> whole{to};
    write(whole, select(condition, Value<u64>(value), read(whole)));
  }
  Value<u64> gpr(Gpr number) { return read(fixed(number)); }
  template <class T>
  static Value<T> select(const Truth& condition, Value<T> yes, Value<T> no) {
    return Value<T>(native::select(sizeof(T), condition, yes.symbol, no.symbol));
  }
  bool defer_if(const Truth& condition);

  void branch(const Truth& condition);
  bool jump_as_before(Value<u64> target);
  bool return_to(Value<u64> target);
  void expect_return(Value<u64> /*address*/) { plan_.flow = Plan::Flow::call; }

 private:
  Location add_reference(const Reference& reference);
  Symbol read(const Location& from, u8 size);
  void write(const Location& to, u8 size, Symbol value);
  void note_write(u8 number, u8 size, Symbol value);

  Plan& plan_;
};

}  // namespace rex64::emu::native
