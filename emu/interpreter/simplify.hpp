// Rewrites instructions as equal ones that are cheaper, or that share a form with others.
#pragma once

#include "emu/decode/decoded.hpp"

namespace rex64::emu {

// Whether the instruction has no effect on one processor that runs one thread at a time.
bool does_nothing(const Decoded& instruction);

void simplify(Decoded& instruction);

}  // namespace rex64::emu
