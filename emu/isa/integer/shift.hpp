// Shifts and rotations. The manual defines OF for a count of one; we use the same formula for every count, and clear
// AF.
#pragma once

#include <bit>

#include "emu/isa/instruction.hpp"

namespace rex64::emu {

template <class T>
REX64_INLINE u32 masked_count(u64 count) {
  return count % (sizeof(T) == 8 ? 64 : 32);
}

// Each kind gives the result for a masked count, and the flags for one that is not zero.
struct Left {
  template <class T>
  REX64_INLINE static T of(T value, u32 count) {
    return u64{value} << count;
  }
  template <class T>
  REX64_INLINE static void set_flags(Flags& flags, T value, u32 count, T result) {
    const bool carry = top_bit(of(value, count - 1));
    flags.set_result(result, carry, carry != top_bit(result));
  }
};

struct Right {
  template <class T>
  REX64_INLINE static T of(T value, u32 count) {
    return value >> count;
  }
  template <class T>
  REX64_INLINE static void set_flags(Flags& flags, T value, u32 count, T result) {
    const T last = of(value, count - 1);
    flags.set_result(result, last & 1, top_bit(last));
  }
};

struct RightSigned {
  template <class T>
  REX64_INLINE static T of(T value, u32 count) {
    return Signed<T>(value) >> count;
  }
  template <class T>
  REX64_INLINE static void set_flags(Flags& flags, T value, u32 count, T result) {
    flags.set_result(result, of(value, count - 1) & 1, false);
  }
};

struct RoundLeft {
  template <class T>
  REX64_INLINE static T of(T value, u32 count) {
    return std::rotl(value, static_cast<int>(count));
  }
  template <class T>
  REX64_INLINE static void set_flags(Flags& flags, T /*value*/, u32 /*count*/, T result) {
    flags.set_carry_and_overflow(result & 1, (result & 1) != top_bit(result));
  }
};

struct RoundRight {
  template <class T>
  REX64_INLINE static T of(T value, u32 count) {
    return std::rotr(value, static_cast<int>(count));
  }
  template <class T>
  REX64_INLINE static void set_flags(Flags& flags, T /*value*/, u32 /*count*/, T result) {
    flags.set_carry_and_overflow(top_bit(result), top_bit<T>(result ^ (result << 1)));
  }
};

template <class Kind>
struct Shift {
  static constexpr FlagUse flag_use = FlagUse::updates;
  template <class To, class T = ValueOf<To>>
  static void run(Machine auto& m, To to, auto amount) {
    const T value = m.read(to);
    const u32 count = masked_count<T>(m.read(amount));
    const T result = Kind::of(value, count);
    m.write(to, result);
    if (count != 0) [[likely]] {
      Kind::set_flags(m.flags, value, count, result);
    }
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
