// Shifts and rotations. The manual defines OF for a count of one; we use the same formula for every count, and clear
// AF.
#pragma once

#include "emu/isa/instruction.hpp"
#include "emu/isa/integer/words.hpp"

namespace rex64::emu {

template <class T>
REX64_INLINE T masked_count(T count) {
  return count & (bits_in<T> == 64 ? 63 : 31);
}

// Each kind gives the result for a masked count, and is the rule for the flags when that count is not zero.
struct Left {
  static constexpr bool shows_result = true;
  template <class T>
  REX64_INLINE static T of(T value, T count) {
    return value << count;
  }
  template <class T>
  REX64_INLINE static void set_flags(Flags& flags, T value, T count) {
    const T result = of(value, count);
    const bool carry = top_bit(of<T>(value, count - 1));
    flags.set_result(result, carry, carry != top_bit(result));
  }
};

struct Right {
  static constexpr bool shows_result = true;
  template <class T>
  REX64_INLINE static T of(T value, T count) {
    return value >> count;
  }
  template <class T>
  REX64_INLINE static void set_flags(Flags& flags, T value, T count) {
    const T last = of<T>(value, count - 1);
    flags.set_result(of(value, count), last & 1, top_bit(last));
  }
};

struct RightSigned {
  static constexpr bool shows_result = true;
  template <class T>
  REX64_INLINE static T of(T value, T count) {
    return Signed<T>(value) >> count;
  }
  template <class T>
  REX64_INLINE static void set_flags(Flags& flags, T value, T count) {
    flags.set_result(of(value, count), of<T>(value, count - 1) & 1, false);
  }
};

struct RoundLeft {
  static constexpr FlagGroup sets = FlagGroup::carry_and_overflow;
  template <class T>
  REX64_INLINE static T of(T value, T count) {
    return rotated_left(value, count);
  }
  template <class T>
  REX64_INLINE static void set_flags(Flags& flags, T result) {
    flags.set_carry_and_overflow(result & 1, (result & 1) != top_bit(result));
  }
};

struct RoundRight {
  static constexpr FlagGroup sets = FlagGroup::carry_and_overflow;
  template <class T>
  REX64_INLINE static T of(T value, T count) {
    return rotated_right(value, count);
  }
  template <class T>
  REX64_INLINE static void set_flags(Flags& flags, T result) {
    flags.set_carry_and_overflow(top_bit(result), top_bit<T>(result ^ (result << 1)));
  }
};

template <class Kind>
struct Shift {
  static constexpr FlagUse flag_use = FlagUse::updates;
  template <class To, class T = ValueOf<To>>
  static void run(Machine auto& m, To to, auto amount) {
    const T value = m.read(to);
    const T count = masked_count<T>(m.read(amount));
    const T result = Kind::of(value, count);
    if constexpr (requires { Kind::sets; }) {
      m.flags.template set_if<Kind>(count != 0, result);
    } else {
      m.flags.template set_if<Kind>(count != 0, value, count);
    }
    m.write(to, result);
  }
};

// SHLD and SHRD. Past 16 bits a 16-bit shift is undefined; we go on shifting in the second operand.
template <bool is_left>
struct ShiftPair {
  static constexpr FlagUse flag_use = FlagUse::updates;
  static constexpr bool shows_result = true;
  template <class To, class T = ValueOf<To>>
  static void run(Machine auto& m, To to, auto from, auto amount) {
    const T value = m.read(to);
    const T fill = m.read(from);
    const T count = masked_count<T>(m.read(amount));
    m.flags.template set_if<ShiftPair>(count != 0, value, count, fill);
    m.write(to, shifted(value, fill, count));
  }
  template <class T>
  REX64_INLINE static void set_flags(Flags& flags, T value, T count, T fill) {
    const T result = shifted(value, fill, count);
    const T last = shifted<T>(value, fill, count - 1);
    flags.set_result(result, is_left ? top_bit(last) : last & 1, top_bit(last) != top_bit(result));
  }

 private:
  // In two steps, so that a count of zero shifts all of `fill` out.
  template <class T>
  REX64_INLINE static T shifted(T value, T fill, T count) {
    if constexpr (bits_in<T> == 16) {
      if (count >= 16) value = fill;
      count %= 16;
    }
    const T rest = count ^ (bits_in<T> - 1);
    return is_left ? Left::of(value, count) | Right::of<T>(fill >> 1, rest)
                   : Right::of(value, count) | Left::of<T>(fill << 1, rest);
  }
};

// SHLX, SHRX, SARX and RORX.
template <class Kind>
struct ShiftInto {
  static constexpr FlagUse flag_use = FlagUse::passes;
  template <class To>
  static void run(Machine auto& m, To to, auto from, auto amount) {
    m.write(to, Kind::of(m.read(from), masked_count<ValueOf<To>>(m.read(amount))));
  }
};

}  // namespace rex64::emu
