// Decides how an instruction becomes host code.
#pragma once

#include "emu/native/steps.hpp"

namespace rex64::emu::native {

// Appends the plan's steps to `steps`. What neither has steps nor suits the back end is left to the interpreter.
Plan plan_instruction(const Decoded& instruction, BackEnd& back_end, std::vector<Step>& steps);

}  // namespace rex64::emu::native
