// Bit tests, scans, counts and fields, and byte swaps.
#pragma once

#include "emu/isa/instruction.hpp"
#include "emu/isa/integer/words.hpp"

namespace rex64::emu {

enum class BitChange : u8 { none, set, reset, complement };

template <BitChange change, class T>
REX64_INLINE T with_bit(T value, T bit) {
  return change == BitChange::set ? value | bit : change == BitChange::reset ? value & ~bit : value ^ bit;
}

// BT and its kin change only CF.
template <BitChange change>
struct TestBit {
  static constexpr FlagUse flag_use = FlagUse::updates;
  template <class To, class T = ValueOf<To>>
  static void run(Machine auto& m, To to, auto index) {
    const T value = m.read(to);
    const T position = T(m.read(index)) & (bits_in<T> - 1);
    m.flags.set_carry(value >> position & 1);
    if constexpr (change != BitChange::none) m.write(to, with_bit<change, T>(value, T{1} << position));
  }
};

// BSF and BSR. For a source of zero, processors leave the whole destination alone. Flags are as after TEST.
template <bool is_forward>
struct ScanBits {
  static constexpr FlagUse flag_use = FlagUse::replaces;
  template <class To, class T = ValueOf<To>>
  static void run(Machine auto& m, To to, auto from) {
    const T value = m.read(from);
    m.flags.set_logic(value);
    m.write_if(value != 0, to, is_forward ? trailing_zeros(value) : leading_zeros(value) ^ (bits_in<T> - 1));
  }
};

// An instruction of one source, where `Operation` gives the result and is the rule for the flags.
template <class Operation>
struct OfOneWord {  // NOLINT(bugprone-crtp-constructor-accessibility): it is never made.
  static constexpr FlagUse flag_use = FlagUse::updates;
  static constexpr bool shows_result = true;
  static void run(Machine auto& m, auto to, auto from) {
    const auto value = m.read(from);
    m.flags.template set<Operation>(value);
    m.write(to, Operation::of(value));
  }
};

// TZCNT and LZCNT.
template <bool is_trailing>
struct CountZeros : OfOneWord<CountZeros<is_trailing>> {
  REX64_INLINE static auto of(auto value) { return is_trailing ? trailing_zeros(value) : leading_zeros(value); }
  REX64_INLINE static void set_flags(Flags& flags, auto value) { flags.set_result(of(value), value == 0, false); }
};

struct CountOnes : OfOneWord<CountOnes> {
  REX64_INLINE static auto of(auto value) { return one_bits(value); }
  REX64_INLINE static void set_flags(Flags& flags, auto value) { flags.set_status(value == 0 ? flag::zero : 0); }
};

struct AndNot {
  static constexpr FlagUse flag_use = FlagUse::replaces;
  static void run(Machine auto& m, auto to, auto inverted, auto from) {
    const auto result = ~m.read(inverted) & m.read(from);
    m.write(to, result);
    m.flags.set_logic(result);
  }
};

enum class LowestBit : u8 { isolate, mask, reset };

// BLSI, BLSMSK and BLSR.
template <LowestBit use>
struct UseLowestBit : OfOneWord<UseLowestBit<use>> {
  template <class T>
  REX64_INLINE static T of(T value) {
    return use == LowestBit::isolate ? value & -value
           : use == LowestBit::mask  ? value ^ (value - 1)
                                     : value & (value - 1);
  }
  REX64_INLINE static void set_flags(Flags& flags, auto value) {
    flags.set_result(of(value), (value == 0) != (use == LowestBit::isolate), false);
  }
};

template <class T>
REX64_INLINE T low_bits(Machine auto& m, T value, T count) {
  return m.select(count < bits_in<T>, T(value & ~(~T{0} << (count & (bits_in<T> - 1)))), value);
}

// BZHI.
struct KeepLowBits {
  static constexpr FlagUse flag_use = FlagUse::updates;
  static constexpr bool shows_result = true;
  template <class To, class T = ValueOf<To>>
  static void run(Machine auto& m, To to, auto from, auto control) {
    const T count = m.read(control) & 0xff;
    const T result = low_bits(m, m.read(from), count);
    m.flags.template set<KeepLowBits>(result, count);
    m.write(to, result);
  }
  template <class T>
  REX64_INLINE static void set_flags(Flags& flags, T result, T count) {
    flags.set_result(result, count >= bits_in<T>, false);
  }
};

// BSWAP and MOVBE.
struct SwapBytes {
  static constexpr FlagUse flag_use = FlagUse::passes;
  template <class To, class T = ValueOf<To>>
  static void run(Machine auto& m, To to) {
    // BSWAP of 16 bits is undefined. Processors swap the zero-extended value, which leaves zero.
    m.write(to, bits_in<T> == 16 ? T{0} : swapped_bytes(m.read(to)));
  }
  static void run(Machine auto& m, auto to, auto from) { m.write(to, swapped_bytes(m.read(from))); }
};

}  // namespace rex64::emu
