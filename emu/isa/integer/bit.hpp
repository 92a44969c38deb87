// Bit tests, scans, counts and fields, and byte swaps.
#pragma once

#include <bit>

#include "emu/isa/instruction.hpp"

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
    const T bit = T{1} << (m.read(index) % bits_in<T>);
    if constexpr (change != BitChange::none) m.write(to, with_bit<change>(value, bit));
    m.flags.set_carry(value & bit);
  }
};

// BSF and BSR. For a source of zero, processors leave the whole destination alone. Flags are as after TEST.
template <bool is_forward>
struct ScanBits {
  static constexpr FlagUse flag_use = FlagUse::replaces;
  static void run(Machine auto& m, auto to, auto from) {
    const auto value = m.read(from);
    if (value != 0) m.write(to, is_forward ? std::countr_zero(value) : std::bit_width(value) - 1);
    m.flags.set_logic(value);
  }
};

// TZCNT and LZCNT.
template <bool is_trailing>
struct CountZeros {
  static constexpr FlagUse flag_use = FlagUse::updates;
  template <class To, class T = ValueOf<To>>
  static void run(Machine auto& m, To to, auto from) {
    const T value = m.read(from);
    const T count = is_trailing ? std::countr_zero(value) : std::countl_zero(value);
    m.write(to, count);
    m.flags.set_result(count, value == 0, false);
  }
};

struct CountOnes {
  static constexpr FlagUse flag_use = FlagUse::updates;
  static void run(Machine auto& m, auto to, auto from) {
    const auto value = m.read(from);
    m.write(to, std::popcount(value));
    m.flags.set_status(value == 0 ? flag::zero : 0);
  }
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
struct UseLowestBit {
  static constexpr FlagUse flag_use = FlagUse::updates;
  static void run(Machine auto& m, auto to, auto from) {
    const auto value = m.read(from);
    const auto result = use == LowestBit::isolate ? value & -value
                        : use == LowestBit::mask  ? value ^ (value - 1)
                                                  : value & (value - 1);
    m.write(to, result);
    m.flags.set_result(result, (value == 0) != (use == LowestBit::isolate), false);
  }
};

template <class T>
REX64_INLINE T low_bits(T value, u32 count) {
  return count < bits_in<T> ? value & ((T{1} << count) - 1) : value;
}

// BZHI.
struct KeepLowBits {
  static constexpr FlagUse flag_use = FlagUse::updates;
  template <class To>
  static void run(Machine auto& m, To to, auto from, auto control) {
    const u8 count = m.read(control);
    const auto result = low_bits(m.read(from), count);
    m.write(to, result);
    m.flags.set_result(result, count >= bits_in<ValueOf<To>>, false);
  }
};

// BSWAP and MOVBE.
struct SwapBytes {
  static constexpr FlagUse flag_use = FlagUse::passes;
  template <class To>
  static void run(Machine auto& m, To to) {
    // BSWAP of 16 bits is undefined. Processors swap the zero-extended value, which leaves zero.
    m.write(to, sizeof(ValueOf<To>) == 2 ? 0 : swapped(m.read(to)));
  }
  static void run(Machine auto& m, auto to, auto from) { m.write(to, swapped(m.read(from))); }

 private:
  template <class T>
  REX64_INLINE static T swapped(T value) {
    return __builtin_bswap64(value) >> (64 - bits_in<T>);
  }
};

}  // namespace rex64::emu
