// The six status flags, kept as the operands of the instruction that set them and worked out only when read.
#pragma once

#include <bit>

#include "emu/cpu_state.hpp"
#include "emu/isa/width.hpp"
#include "host/compiler.hpp"

namespace rex64::emu {

// In the order of their encodings: each odd condition is the opposite of the one before it.
enum class Condition : u8 { o, no, b, nb, z, nz, be, nbe, s, ns, p, np, l, nl, le, nle };

// The flags that a rule sets (see Flags::set), if it says so in `sets`. The default is all. With `shows_result`, it
// says that ZF and SF are those of the value that the instruction writes.
enum class FlagGroup : u8 { all, all_but_carry, carry_and_overflow };

// Three words, which the interpreter keeps in host registers. An instruction has its operands in registers anyway, so
// setting the flags of an addition, a comparison or a logical operation costs one constant.
struct Flags {
  enum Kind : u64 {
    subtraction = 0,    // All flags are those of left - right. A logical result is itself minus zero.
    addition = 1 << 6,  // left is the sum and right an addend: left - right borrows exactly where the sum carried.
    listed = 1 << 7,    // left is the result. right has CF, OF and AF in their places, and SF and PF to invert.
  };

  u64 left = 1;
  u64 right = 0;
  u64 mode = subtraction;  // A Kind, plus the number of high bits that the operation's width leaves unused.

  template <class T>
  REX64_INLINE void set_subtraction(T minuend, T subtrahend) {
    *this = {minuend, subtrahend, subtraction | unused_bits<T>};
  }
  template <class T>
  REX64_INLINE void set_addition(T sum, T addend) {
    *this = {sum, addend, addition | unused_bits<T>};
  }
  template <class T>
  REX64_INLINE void set_logic(T result) {
    set_subtraction<T>(result, 0);
  }
  // A rule is a type whose set_flags() works the flags out from up to three words. Native code only keeps the words.
  template <class Rule, class... T>
  REX64_INLINE void set(T... words) {
    Rule::set_flags(*this, words...);
  }
  template <class Rule, class... T>
  REX64_INLINE void set_if(bool condition, T... words) {
    if (condition) [[likely]]
      set<Rule>(words...);
  }
  // ZF, SF and PF follow from the result.
  template <class T>
  REX64_INLINE void set_result(T result, bool carry, bool overflow, bool adjust = false) {
    *this = {result, carry * flag::carry | overflow * flag::overflow | adjust * flag::adjust, listed | unused_bits<T>};
  }
  // All six, from their bits in RFLAGS.
  REX64_INLINE void set_status(u32 bits) {
    // The stand-in result is 0 or 0x100: both are positive, with even parity.
    *this = {bits & flag::zero ? 0U : 0x100U, (bits & flag::status & ~flag::zero) ^ flag::parity, listed};
  }
  // These leave the other flags alone.
  REX64_INLINE void set_carry_and_overflow(bool carry, bool overflow) {
    const u64 others = mode & listed ? right & ~u64{flag::carry | flag::overflow} : adjust() * flag::adjust;
    *this = {result(), others | carry * flag::carry | overflow * flag::overflow, listed | shift()};
  }
  REX64_INLINE void set_carry(bool carry) { set_carry_and_overflow(carry, overflow()); }

  REX64_INLINE bool zero() const { return result() << shift() == 0; }
  REX64_INLINE bool sign() const { return top_bit(result() << shift()) != is_listed(flag::sign); }
  REX64_INLINE bool parity() const { return (std::popcount(u8(result())) % 2 == 0) != is_listed(flag::parity); }
  REX64_INLINE bool carry() const { return mode & listed ? is_listed(flag::carry) : high_left() < high_right(); }
  REX64_INLINE bool adjust() const { return mode & listed ? is_listed(flag::adjust) : (left & 15) < (right & 15); }
  REX64_INLINE bool overflow() const {
    if (mode & listed) return is_listed(flag::overflow);
    return top_bit((high_left() ^ high_right()) & (high_left() ^ (high_left() - high_right())));
  }
  u32 status() const {
    return carry() * flag::carry | parity() * flag::parity | adjust() * flag::adjust | zero() * flag::zero |
           sign() * flag::sign | overflow() * flag::overflow;
  }

  template <Condition condition>
  REX64_INLINE bool holds() const {
    using enum Condition;
    if constexpr (static_cast<int>(condition) % 2 == 1) return !holds<Condition(static_cast<int>(condition) & ~1)>();
    if (mode < addition) [[likely]] {
      if constexpr (condition == b) return high_left() < high_right();
      if constexpr (condition == z) return high_left() == high_right();
      if constexpr (condition == be) return high_left() <= high_right();
      if constexpr (condition == l) return i64(high_left()) < i64(high_right());
      if constexpr (condition == le) return i64(high_left()) <= i64(high_right());
    }
    if constexpr (condition == o) return overflow();
    if constexpr (condition == b) return carry();
    if constexpr (condition == z) return zero();
    if constexpr (condition == be) return carry() || zero();
    if constexpr (condition == s) return sign();
    if constexpr (condition == p) return parity();
    if constexpr (condition == l) return sign() != overflow();
    return zero() || sign() != overflow();
  }

 private:
  template <class T>
  static constexpr u64 unused_bits = 64 - bits_in<T>;

  REX64_INLINE u64 shift() const { return mode % 64; }
  REX64_INLINE u64 high_left() const { return left << shift(); }
  REX64_INLINE u64 high_right() const { return right << shift(); }
  REX64_INLINE u64 result() const { return mode < addition ? left - right : left; }
  REX64_INLINE bool is_listed(u32 bit) const { return (mode & listed) && (right & bit); }
};

}  // namespace rex64::emu
