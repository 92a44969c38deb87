// Cases of one instruction.
#pragma once

#include "tests/differential/forms.hpp"

namespace rex64::differential {

// False where the answer is the kernel's or depends on the vendor, so that the host is no oracle.
bool is_comparable(const Form& form);

struct SingleCase {
  Case test;
  Instruction instruction;
};

SingleCase make_single_case(const Form& form, Random& random);

}  // namespace rex64::differential
