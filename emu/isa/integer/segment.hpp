// Segment registers, far jumps and the descriptor tables, as a program sees them under Linux.
#pragma once

#include "emu/isa/instruction.hpp"

namespace rex64::emu {

// Raises a fault for a selector that the register cannot hold.
void load_segment(CarefulMachine& m, Segment segment, u16 selector);

}  // namespace rex64::emu
