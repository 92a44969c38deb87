// The instruction that only faults.
#pragma once

#include "emu/interpreter/machine.hpp"

namespace rex64::emu {

template <Trap trap, Cause cause>
void refuse(CarefulMachine& m, const Decoded& /*instruction*/) {
  m.raise(trap, cause);
}

}  // namespace rex64::emu
