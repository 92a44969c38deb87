// Multiplication and division. After a multiplication SF, ZF and PF follow the low half; a division keeps all flags.
#pragma once

#include "emu/isa/instruction.hpp"

namespace rex64::emu {

// An integer that holds the product of two T.
template <class T, bool is_signed>
using Doubled = std::conditional_t<sizeof(T) == 8, std::conditional_t<is_signed, i128, u128>,
                                   std::conditional_t<is_signed, i64, u64>>;

template <bool is_signed, class T>
REX64_INLINE Doubled<T, is_signed> widen(T value) {
  return static_cast<std::conditional_t<is_signed, Signed<T>, T>>(value);
}

// IMUL with two or three operands.
struct Multiply {
  static constexpr FlagUse flag_use = FlagUse::updates;
  static void run(Machine auto& m, auto to, auto from) { run(m, to, to, from); }
  template <class To, class T = ValueOf<To>>
  REX64_INLINE static void run(Machine auto& m, To to, auto a, auto b) {
    Signed<T> product;
    const bool overflows = __builtin_mul_overflow(Signed<T>(m.read(a)), Signed<T>(m.read(b)), &product);
    m.write(to, product);
    m.flags.set_result(T(product), overflows, overflows);
  }
};

template <bool is_signed>
struct MultiplyWide {
  static constexpr FlagUse flag_use = FlagUse::updates;
  template <class From, class T = ValueOf<From>>
  static void run(Machine auto& m, From from, auto low, auto high) {
    const auto product = widen<is_signed>(m.read(low)) * widen<is_signed>(m.read(from));
    m.write(low, T(product));
    m.write(high, T(product >> bits_in<T>));
    const bool overflows = product != widen<is_signed>(T(product));
    m.flags.set_result(T(product), overflows, overflows);
  }
};

// MULX.
struct MultiplyWithoutFlags {
  static constexpr FlagUse flag_use = FlagUse::passes;
  template <class From, class T = ValueOf<From>>
  static void run(Machine auto& m, auto high, auto low, From from, auto data) {
    const auto product = widen<false>(m.read(data)) * m.read(from);
    m.write(low, T(product));
    m.write(high, T(product >> bits_in<T>));
  }
};

template <bool is_signed>
struct Divide {
  // The dividend nearly always fits one register, and then the host's own division will do.
  template <class From, class T = ValueOf<From>>
  static void run(FastMachine& m, From from, auto low, auto high) {
    using Number = std::conditional_t<is_signed, Signed<T>, T>;
    const Number dividend = m.read(low);
    const Number divisor = m.read(from);
    const T extension = is_signed && top_bit(m.read(low)) ? ~T{0} : 0;
    if (m.read(high) != extension || divisor == 0 || (is_signed && divisor == Number(-1))) [[unlikely]] {
      return m.defer();
    }
    m.write(low, dividend / divisor);
    m.write(high, dividend % divisor);
  }

  template <class From, class T = ValueOf<From>>
  static void run(CarefulMachine& m, From from, auto low, auto high) {
    using Wide = Doubled<T, is_signed>;
    const Wide dividend = widen<is_signed>(m.read(high)) << bits_in<T> | m.read(low);
    const Wide divisor = widen<is_signed>(m.read(from));
    if (divisor == 0) m.raise(Trap::divide_error, Cause::division_by_zero);
    const bool negates = is_signed && divisor == Wide(-1);  // Which can overflow even at twice the width.
    const Wide quotient = negates ? Wide(-Doubled<T, false>(dividend)) : dividend / divisor;
    if (quotient != widen<is_signed>(T(quotient))) m.raise(Trap::divide_error, Cause::quotient_too_large);
    m.write(low, T(quotient));
    m.write(high, T(dividend - quotient * divisor));
  }
};

}  // namespace rex64::emu
