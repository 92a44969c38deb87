// Addition, subtraction, comparison and logic.
#pragma once

#include <functional>

#include "emu/isa/instruction.hpp"

namespace rex64::emu {

// Each operation gives its result and sets the flags.
struct Sum {
  static constexpr FlagUse flag_use = FlagUse::replaces;
  template <class T>
  REX64_INLINE static T of(auto& flags, T a, T b) {
    flags.set_addition(T(a + b), b);
    return a + b;
  }
};

struct Difference {
  static constexpr FlagUse flag_use = FlagUse::replaces;
  template <class T>
  REX64_INLINE static T of(auto& flags, T a, T b) {
    flags.set_subtraction(a, b);
    return a - b;
  }
};

template <class Operator>
struct Logic {
  static constexpr FlagUse flag_use = FlagUse::replaces;
  template <class T>
  REX64_INLINE static T of(auto& flags, T a, T b) {
    const T result = Operator{}(a, b);
    flags.set_logic(result);
    return result;
  }
};

// a + b + carry, with the carry out. Both carries are 0 or 1.
template <class T>
REX64_INLINE std::pair<T, T> add_with_carry(T a, T b, T carry) {
  const T partial = a + b;
  const T sum = partial + carry;
  return {sum, T(partial < a) | T(sum < partial)};
}

struct SumWithCarry {
  static constexpr FlagUse flag_use = FlagUse::needs;
  template <class T>
  REX64_INLINE static T of(auto& flags, T a, T b) {
    const auto [sum, carry] = add_with_carry(a, b, T(flags.carry()));
    flags.template set<SumWithCarry>(a, b, sum);
    flags.set_carry(carry);
    return sum;
  }
  template <class T>
  REX64_INLINE static void set_flags(Flags& flags, T a, T b, T sum) {
    flags.set_result(sum, false, top_bit<T>((a ^ sum) & (b ^ sum)), (a ^ b ^ sum) & 16);
  }
};

struct DifferenceWithBorrow {
  static constexpr FlagUse flag_use = FlagUse::needs;
  template <class T>
  REX64_INLINE static T of(auto& flags, T a, T b) {
    const auto [difference, carry] = add_with_carry(a, T(~b), T(!flags.carry()));
    flags.template set<DifferenceWithBorrow>(a, b, difference);
    flags.set_carry(carry ^ 1);
    return difference;
  }
  template <class T>
  REX64_INLINE static void set_flags(Flags& flags, T a, T b, T difference) {
    flags.set_result(difference, false, top_bit<T>((a ^ b) & (a ^ difference)), (a ^ b ^ difference) & 16);
  }
};

// The rule for ADOX, whose one word is OF. The carry is set again after it.
struct OverflowOnly {
  static constexpr FlagGroup sets = FlagGroup::carry_and_overflow;
  REX64_INLINE static void set_flags(Flags& flags, auto overflow) { flags.set_carry_and_overflow(false, overflow); }
};

// ADCX and ADOX: two chains of additions that each use one flag as their carry.
template <bool uses_overflow>
struct AddInChain {
  template <class To, class T = ValueOf<To>>
  static void run(Machine auto& m, To to, auto from) {
    const T carry = m.flags.carry();
    const auto [sum, carry_out] =
        add_with_carry(m.read(to), m.read(from), uses_overflow ? T(m.flags.overflow()) : carry);
    m.write(to, sum);
    if constexpr (uses_overflow) m.flags.template set<OverflowOnly>(carry_out);
    m.flags.set_carry(uses_overflow ? carry : carry_out);
  }
};

template <class Operation>
struct Alu {
  static constexpr FlagUse flag_use = Operation::flag_use;
  static void run(Machine auto& m, auto to, auto from) {
    m.write(to, Operation::of(m.flags, m.read(to), m.read(from)));
  }
};

template <class Operation>
struct OnlyFlags {
  static constexpr FlagUse flag_use = Operation::flag_use;
  static void run(Machine auto& m, auto a, auto b) { Operation::of(m.flags, m.read(a), m.read(b)); }
};

using Add = Alu<Sum>;
using Subtract = Alu<Difference>;
using And = Alu<Logic<std::bit_and<>>>;
using Or = Alu<Logic<std::bit_or<>>>;
using Xor = Alu<Logic<std::bit_xor<>>>;
using Compare = OnlyFlags<Difference>;
using Test = OnlyFlags<Logic<std::bit_and<>>>;

// XOR of a register with itself.
struct Clear {
  static constexpr FlagUse flag_use = FlagUse::replaces;
  static void run(Machine auto& m, auto to) {
    m.write(to, 0);
    m.flags.set_subtraction(u64{0}, u64{0});
  }
};

// INC and DEC, which keep the carry flag.
template <int step>
struct Count {
  static constexpr FlagUse flag_use = FlagUse::updates;
  static constexpr FlagGroup sets = FlagGroup::all_but_carry;
  static constexpr bool shows_result = true;
  template <class To, class T = ValueOf<To>>
  static void run(Machine auto& m, To to) {
    const T after = m.read(to) + step;
    m.write(to, after);
    m.flags.template set<Count>(after);
  }
  template <class T>
  REX64_INLINE static void set_flags(Flags& flags, T after) {
    const T before = after - step;
    const T rises_to_negative = step > 0 ? after & ~before : before & ~after;
    flags.set_result(after, flags.carry(), top_bit(rises_to_negative), (before ^ after) & 16);
  }
};
using Increment = Count<1>;
using Decrement = Count<-1>;

struct Negate {
  static constexpr FlagUse flag_use = FlagUse::replaces;
  template <class To>
  static void run(Machine auto& m, To to) {
    m.write(to, Difference::of(m.flags, ValueOf<To>{0}, m.read(to)));
  }
};

struct Not {
  static constexpr FlagUse flag_use = FlagUse::passes;
  static void run(Machine auto& m, auto to) { m.write(to, ~m.read(to)); }
};

}  // namespace rex64::emu
