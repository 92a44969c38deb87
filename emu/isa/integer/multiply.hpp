// Multiplication and division. After a multiplication SF, ZF and PF follow the low half; a division keeps all flags.
#pragma once

#include "emu/isa/instruction.hpp"
#include "emu/isa/integer/words.hpp"

namespace rex64::emu {

template <class T, bool is_signed>
using SignedIf = std::conditional_t<is_signed, Signed<T>, T>;

// The rule for the flags.
template <bool is_signed>
struct Product {
  static constexpr bool shows_result = true;
  template <class T>
  REX64_INLINE static void set_flags(Flags& flags, T a, T b) {
    using Number = SignedIf<T, is_signed>;
    Number product;
    const bool overflows = __builtin_mul_overflow(Number(a), Number(b), &product);
    flags.set_result(T(product), overflows, overflows);
  }
};

// IMUL with two or three operands.
struct Multiply {
  static constexpr FlagUse flag_use = FlagUse::updates;
  static void run(Machine auto& m, auto to, auto from) { run(m, to, to, from); }
  REX64_INLINE static void run(Machine auto& m, auto to, auto first, auto second) {
    const auto a = m.read(first);
    const auto b = m.read(second);
    m.flags.template set<Product<true>>(a, b);
    m.write(to, low_product(a, b));
  }
};

template <bool is_signed>
struct MultiplyWide {
  static constexpr FlagUse flag_use = FlagUse::updates;
  template <class From, class T = ValueOf<From>>
  static void run(Machine auto& m, From from, auto low, auto high) {
    using Number = SignedIf<T, is_signed>;
    const T a = m.read(low);
    const T b = m.read(from);
    m.flags.template set<Product<is_signed>>(a, b);
    const T upper = high_product(Number(a), Number(b));
    m.write(low, low_product(a, b));
    m.write(high, upper);
  }
};

// MULX.
struct MultiplyWithoutFlags {
  static constexpr FlagUse flag_use = FlagUse::passes;
  static void run(Machine auto& m, auto high, auto low, auto from, auto data) {
    const auto a = m.read(data);
    const auto b = m.read(from);
    const auto upper = high_product(a, b);
    m.write(low, low_product(a, b));
    m.write(high, upper);
  }
};

template <bool is_signed>
struct Divide {
  // The dividend nearly always fits one register, and then the host's own division will do.
  template <class From, class T = ValueOf<From>>
  static void run(Machine auto& m, From from, auto low, auto high) {
    using Number = SignedIf<T, is_signed>;
    const Number dividend = m.read(low);
    const Number divisor = m.read(from);
    const T extension = is_signed ? T(dividend >> (bits_in<T> - 1)) : T(0);
    if (m.defer_if(m.read(high) != extension) || m.defer_if(divisor == 0)) return;
    if (is_signed && m.defer_if(divisor == Number(-1))) return;
    const Number quotient = dividend / divisor;
    m.write(high, dividend % divisor);
    m.write(low, quotient);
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
