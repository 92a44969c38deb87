// Seeded operands that crowd around the places where floating point goes wrong.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <random>

#include "emu/float/formats.hpp"

namespace rex64::emu::fp {

// How many cases each property tries. REX64_FLOAT_CASES asks for a longer run.
inline long case_count() {
  const char* wanted = std::getenv("REX64_FLOAT_CASES");
  return wanted ? std::strtol(wanted, nullptr, 10) : 20'000;
}

class RandomFloats {
 public:
  u64 below(u64 limit) { return engine_() % limit; }

  template <Format F>
  F next() {
    const i32 biased = std::clamp(exponent<F>(), 0, F::special_exponent);
    // One Extended in 32 has the wrong integer bit.
    const u64 integer = (biased != 0) == (below(32) != 0) ? integer_bit : 0;
    last_exponent_ = biased;
    return F::from_fields(below(2), biased, (fraction(F::precision) & ~integer_bit) | integer);
  }

 private:
  i32 near(i32 centre, i32 reach) { return centre - reach + i32(below(2 * reach + 1)); }

  template <Format F>
  i32 exponent() {
    const i32 choices[] = {0,
                           F::special_exponent,
                           near(0, F::precision),
                           near(F::special_exponent, 3),
                           near(F::bias, 2),
                           near(F::bias + 32, 34),
                           near(F::bias - Single::bias - 10, 16),
                           near(F::bias + Single::bias, 2),
                           near(F::bias - Double::bias - 25, 30),
                           near(F::bias + Double::bias, 2),
                           near(F::bias, 26),
                           near(last_exponent_, 1),
                           near(last_exponent_, F::precision + 3),
                           near(F::bias - last_exponent_, 2),  // The product is barely normal.
                           i32(below(F::special_exponent))};
    return choices[below(std::size(choices))];
  }

  u64 fraction(int precision) {
    const auto ones = [&] { return ~u64{0} >> below(precision); };
    const u64 tail = ones();
    const u64 run = tail ^ ones();
    const u64 choices[] = {0, ~u64{0}, tail, run, ~run, engine_() & ~tail, engine_()};
    return choices[below(std::size(choices))];
  }

  std::mt19937_64 engine_{64};  // NOLINT(bugprone-random-generator-seed): failures must repeat.
  i32 last_exponent_ = 0;
};

}  // namespace rex64::emu::fp
