// The conditions of breakpoints, which GDB compiles to bytecode so that a false one costs no exchange with it.
#pragma once

#include <string_view>

#include "rex64/machine.hpp"

namespace rex64::debug {

// For the machine's current thread. True as well if it cannot be evaluated: GDB then tries, and says what is wrong.
bool may_hold(std::string_view bytecode, const Machine& machine);

}  // namespace rex64::debug
