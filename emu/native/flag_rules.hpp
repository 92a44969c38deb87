// The rules that native code keeps flags by. Each is the interpreter's own way to set them, put off until needed.
#pragma once

#include <utility>

#include "emu/native/steps.hpp"

namespace rex64::emu {

template <int step>
struct Count;
template <bool is_signed>
struct Product;
struct OverflowOnly;

namespace native {

// What a host comparison can make of the rules that emu/isa has.
template <class Rule>
inline constexpr FlagRule::Shape shape_of = FlagRule::Shape::opaque;
template <bool is_signed>
inline constexpr auto shape_of<Product<is_signed>> =
    is_signed ? FlagRule::Shape::signed_product : FlagRule::Shape::product;
template <>
inline constexpr auto shape_of<OverflowOnly> = FlagRule::Shape::overflow;
template <class Rule>
inline constexpr i8 step_of = 0;
template <int step>
inline constexpr i8 step_of<Count<step>> = step;

template <class Rule, class T, u8 word_count>
inline constexpr FlagRule rule_for = [] {
  FlagRule rule{.size = sizeof(T), .word_count = word_count, .shows_result = requires { Rule::shows_result; }};
  rule.apply = [](Flags& flags, [[maybe_unused]] const u64* words) {
    [&]<std::size_t... i>(std::index_sequence<i...>) {
      Rule::set_flags(flags, static_cast<T>(words[i])...);
    }(std::make_index_sequence<word_count>());
  };
  if constexpr (requires { Rule::sets; }) rule.group = Rule::sets;
  rule.shape = shape_of<Rule>;
  if constexpr (requires { Rule::shape; }) rule.shape = Rule::shape;
  rule.step = step_of<Rule>;
  return rule;
}();

struct ByDifference {
  static constexpr auto shape = FlagRule::Shape::difference;
  static void set_flags(Flags& flags, auto a, auto b) { flags.set_subtraction(a, b); }
};
struct ByDifferenceAfter {
  static constexpr auto shape = FlagRule::Shape::difference_after;
  template <class T>
  static void set_flags(Flags& flags, T difference, T b) {
    flags.set_subtraction<T>(difference + b, b);
  }
};
struct BySumAfter {
  static constexpr auto shape = FlagRule::Shape::sum_after;
  static void set_flags(Flags& flags, auto sum, auto b) { flags.set_addition(sum, b); }
};
struct ByConjunction {
  static constexpr auto shape = FlagRule::Shape::conjunction;
  template <class T>
  static void set_flags(Flags& flags, T a, T b) {
    flags.set_logic<T>(a & b);
  }
};
struct ByZero {
  static constexpr auto shape = FlagRule::Shape::zero;
  static void set_flags(Flags& flags) { flags.set_logic(u64{0}); }
};
struct ByStatus {
  static constexpr auto shape = FlagRule::Shape::status;
  static void set_flags(Flags& flags, u32 status) { flags.set_status(status); }
};
struct AsInterpreted {
  static void set_flags(Flags& flags, u64 left, u64 right, u64 mode) { flags = {left, right, mode}; }
};

inline constexpr const FlagRule& status_rule = rule_for<ByStatus, u32, 1>;
inline constexpr const FlagRule& interpreter_rule = rule_for<AsInterpreted, u64, 3>;

}  // namespace native
}  // namespace rex64::emu
