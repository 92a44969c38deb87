// Addition, subtraction, comparison and logic.
#pragma once

#include <functional>

#include "emu/isa/instruction.hpp"

namespace rex64::emu {

// Each operation gives its result and sets the flags.
struct Sum {
  static constexpr FlagUse flag_use = FlagUse::replaces;
  template <class T>
  REX64_INLINE static T of(Flags& flags, T a, T b) {
    flags.set_addition<T>(a + b, b);
    return a + b;
  }
};

struct Difference {
  static constexpr FlagUse flag_use = FlagUse::replaces;
  template <class T>
  REX64_INLINE static T of(Flags& flags, T a, T b) {
    flags.set_subtraction(a, b);
    return a - b;
  }
};

template <class Operator>
struct Logic {
  static constexpr FlagUse flag_use = FlagUse::replaces;
  template <class T>
  REX64_INLINE static T of(Flags& flags, T a, T b) {
    const T result = Operator{}(a, b);
    flags.set_logic(result);
    return result;
  }
};

// a + b + carry, with the carry out.
template <class T>
REX64_INLINE std::pair<T, bool> add_with_carry(T a, T b, bool carry) {
  const T partial = a + b;
  const T sum = partial + carry;
  return {sum, (partial < a) | (sum < partial)};
}

struct SumWithCarry {
  static constexpr FlagUse flag_use = FlagUse::needs;
  template <class T>
  REX64_INLINE static T of(Flags& flags, T a, T b) {
    const auto [sum, carry] = add_with_carry(a, b, flags.carry());
    flags.set_result(sum, carry, top_bit<T>((a ^ sum) & (b ^ sum)), (a ^ b ^ sum) & 16);
    return sum;
  }
};

struct DifferenceWithBorrow {
  static constexpr FlagUse flag_use = FlagUse::needs;
  template <class T>
  REX64_INLINE static T of(Flags& flags, T a, T b) {
    const auto [difference, carry] = add_with_carry<T>(a, ~b, !flags.carry());
    flags.set_result(difference, !carry, top_bit<T>((a ^ b) & (a ^ difference)), (a ^ b ^ difference) & 16);
    return difference;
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
    m.flags.set_logic(u64{0});
  }
};

// INC and DEC, which keep the carry flag.
template <int step>
struct Count {
  static constexpr FlagUse flag_use = FlagUse::updates;
  template <class To, class T = ValueOf<To>>
  static void run(Machine auto& m, To to) {
    const T before = m.read(to);
    const T after = before + step;
    m.write(to, after);
    const T rises_to_negative = step > 0 ? after & ~before : before & ~after;
    m.flags.set_result(after, m.flags.carry(), top_bit(rises_to_negative), (before ^ after) & 16);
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
