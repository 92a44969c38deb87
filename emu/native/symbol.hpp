// Values that native code will have when it runs. Their operators add steps, so that a definition can be run on them.
#pragma once

#include <concepts>

#include "emu/native/steps.hpp"

namespace rex64::emu::native {

class StepList;

// A step of a list, or a constant without one.
struct Symbol {
  StepList* list = nullptr;
  i64 number = 0;
};

// A Question that has not become part of a step yet.
struct Truth {
  StepList* list = nullptr;  // Without one, it is known: `a` is 0 or 1.
  Question::Of of = Question::Of::nothing;
  Condition condition = Condition::z;
  u8 size = 8;
  Symbol a{};
  Symbol b{};

  Truth operator!() const { return {list, of, opposite(condition), size, list ? a : Symbol{nullptr, !a.number}, b}; }
};

// The steps of one instruction. Equal values are one step.
class StepList {
 public:
  explicit StepList(std::vector<Step>& all) : all_(all), first_(all.size()) {}

  u8 size() const { return all_.size() - first_; }
  const Step& operator[](StepId id) const { return all_[first_ + id]; }
  Step& operator[](StepId id) { return all_[first_ + id]; }

  Symbol add(const Step& step);
  StepId id_of(Symbol symbol);
  Question question_of(const Truth& truth);

 private:
  std::vector<Step>& all_;
  std::size_t first_;
};

Symbol compute(Operation operation, u8 size, Symbol a, Symbol b = {});
Symbol extend(u8 size, u8 from_size, Symbol from, bool is_signed);
Truth compare(Condition condition, u8 size, Symbol a, Symbol b);
std::pair<Symbol, Symbol> sum_and_carry(u8 size, Symbol a, Symbol b, Symbol carry);
Symbol number_of(u8 size, const Truth& truth);
Symbol select(u8 size, const Truth& truth, Symbol yes, Symbol no);

// It behaves as a T, but for promotion: arithmetic wraps at its own width.
template <std::integral T>
class Value {
 public:
  static constexpr u8 size = sizeof(T);
  static constexpr bool is_signed = std::is_signed_v<T>;

  // NOLINTBEGIN(google-explicit-constructor): integers convert like this too.
  Value(std::integral auto constant) : symbol{nullptr, static_cast<Signed<T>>(constant)} {}
  Value(const Truth& truth) : symbol(number_of(size, truth)) {}
  template <class From>
  Value(Value<From> from) : symbol(extend(size, from.size, from.symbol, from.is_signed)) {}
  // NOLINTEND(google-explicit-constructor)
  explicit Value(Symbol of) : symbol(of) {}

  friend Value operator+(Value a, Value b) { return a.with(Operation::add, b); }
  friend Value operator-(Value a, Value b) { return a.with(Operation::subtract, b); }
  friend Value operator&(Value a, Value b) { return a.with(Operation::bit_and, b); }
  friend Value operator|(Value a, Value b) { return a.with(Operation::bit_or, b); }
  friend Value operator^(Value a, Value b) { return a.with(Operation::bit_xor, b); }
  friend Value operator/(Value a, Value b) {
    return a.with(is_signed ? Operation::signed_divide : Operation::divide, b);
  }
  friend Value operator%(Value a, Value b) { return a - low_product(a / b, b); }
  Value operator-() const { return Value(0) - *this; }
  Value operator~() const { return *this ^ Value(-1); }

  Value operator<<(Value count) const { return with(Operation::shift_left, count); }
  Value operator>>(Value count) const {
    return with(is_signed ? Operation::signed_shift_right : Operation::shift_right, count);
  }

  friend Truth operator==(Value a, Value b) { return compare(Condition::z, size, a.symbol, b.symbol); }
  friend Truth operator!=(Value a, Value b) { return !(a == b); }
  friend Truth operator<(Value a, Value b) {
    return compare(is_signed ? Condition::l : Condition::b, size, a.symbol, b.symbol);
  }

  // See emu/isa/integer/words.hpp.
  friend Value low_product(Value a, Value b) { return a.with(Operation::multiply, b); }
  friend Value high_product(Value a, Value b) {
    return a.with(is_signed ? Operation::signed_high_product : Operation::high_product, b);
  }
  friend std::pair<Value, Value> add_with_carry(Value a, Value b, Value carry)
    requires(size >= 4)
  {
    const auto [sum, carry_out] = sum_and_carry(size, a.symbol, b.symbol, carry.symbol);
    return {Value(sum), Value(carry_out)};
  }
  friend Value rotated_left(Value value, Value count) { return value.with(Operation::rotate_left, count); }
  friend Value rotated_right(Value value, Value count) { return value.with(Operation::rotate_right, count); }
  friend Value leading_zeros(Value value) { return value.with(Operation::leading_zeros); }
  friend Value trailing_zeros(Value value) { return value.with(Operation::trailing_zeros); }
  friend Value one_bits(Value value) { return value.with(Operation::one_bits); }
  friend Value swapped_bytes(Value value) { return value.with(Operation::swap_bytes); }

  Symbol symbol;

 private:
  Value with(Operation operation, Value other = 0) const {
    return Value(compute(operation, size, symbol, other.symbol));
  }
};

}  // namespace rex64::emu::native

namespace rex64::emu {

template <class T>
inline constexpr u32 bits_in<native::Value<T>> = bits_in<T>;

template <class T>
struct SignedOf<native::Value<T>> : std::type_identity<native::Value<Signed<T>>> {};

}  // namespace rex64::emu
