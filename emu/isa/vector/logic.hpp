// Bitwise operations and shifts.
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

}  // namespace rex64::emu::vector
