// Compilers clear and copy small objects with REP STOS and REP MOVS. A loop does that sooner than the interpreter
// starts.
#pragma once

#include "emu/native/temporaries.hpp"

namespace rex64::emu::native {

bool may_be_short_string(const Decoded& instruction);

// Goes to `otherwise`, with nothing changed, unless there are only a few elements, forwards and within a page.
void write_short_string(const Workshop& shop, Temporaries& temporaries, const Decoded& instruction, Label otherwise);

}  // namespace rex64::emu::native
