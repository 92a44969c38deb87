// Bitwise operations, tests and shifts.
#pragma once

#include "emu/isa/vector/forms.hpp"

namespace rex64::emu::vector {

struct And {
  static auto of(auto a, auto b) { return a & b; }
};
struct AndNot {
  static auto of(auto a, auto b) { return ~a & b; }
};
struct Or {
  static auto of(auto a, auto b) { return a | b; }
};
struct Xor {
  static auto of(auto a, auto b) { return a ^ b; }
};

// A count is one number for all lanes, or one for each. It is not masked: a large one shifts everything out.
struct ShiftLeft {
  template <class V>
  static V of(V a, auto count) {
    constexpr LaneOf<V> last = bits_in<LaneOf<V>> - 1;
    return count <= last ? a << (count & last) : V{};
  }
};

struct ShiftRight {
  template <class V>
  static V of(V a, auto count) {
    constexpr LaneOf<V> last = bits_in<LaneOf<V>> - 1;
    return count <= last ? a >> (count & last) : V{};
  }
};

struct ShiftRightSigned {
  template <class V, class Count>
  static auto of(V a, Count count) {
    constexpr LaneOf<V> last = bits_in<LaneOf<V>> - 1;
    return as<Signed<LaneOf<V>>>(a) >> minimum(count, Count(Count{} + last));
  }
};

// Looks only at `bits` of each word.
template <u64 bits>
struct Test {
  static constexpr FlagUse flag_use = FlagUse::replaces;
  static void run(Machine auto& m, auto first, auto second) {
    const auto a = m.read(first);
    const auto b = m.read(second) & bits;
    const auto is_zero = [](auto words) { return sign_mask(words != 0) == 0; };
    m.flags.set_status(is_zero(a & b) * flag::zero | is_zero(~a & b) * flag::carry);
  }
};

}  // namespace rex64::emu::vector
