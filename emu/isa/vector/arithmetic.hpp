// The integer arithmetic that programs use all the time.
#pragma once

#include "emu/isa/vector/forms.hpp"

namespace rex64::emu::vector {

struct Add {
  static auto of(auto a, auto b) { return a + b; }
};
struct Subtract {
  static auto of(auto a, auto b) { return a - b; }
};
struct Minimum {
  static auto of(auto a, auto b) { return minimum(a, b); }
};
struct Equal {
  static auto of(auto a, auto b) { return a == b; }
};

}  // namespace rex64::emu::vector
