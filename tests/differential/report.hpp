// A failure as text: the code, what it started from, and what differs.
#pragma once

#include <string>

#include "tests/differential/case.hpp"

namespace rex64::differential {

std::string describe_case(const Case& test);
std::string describe_difference(const Case& test, const Outcome& expected, const Outcome& actual);

}  // namespace rex64::differential
