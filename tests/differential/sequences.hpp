// Cases of many instructions: small random programs in the manner of compiled code.
#pragma once

#include "tests/differential/forms.hpp"

namespace rex64::differential {

struct Sequence {
  Case test;
  u32 undefined_flags = 0;  // At its end. No instruction reads a flag while it is undefined.
};

// The forms that sequences are made of. Those of one mnemonic stay together, so that it counts once in a draw.
struct Vocabulary {
  using Words = std::vector<std::vector<const Form*>>;

  explicit Vocabulary(std::span<const Form> forms);

  Words common;
  Words comparisons;  // What compilers put before a conditional jump.
  Words common_vector;
  Words all;
  std::vector<const Form*> jumps;
};

Sequence make_sequence(const Vocabulary& vocabulary, Random& random);

}  // namespace rex64::differential
