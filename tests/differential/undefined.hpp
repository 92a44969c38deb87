// What the manuals leave undefined or approximate, and where Intel's and AMD's processors differ.
#pragma once

#include "tests/differential/single.hpp"

namespace rex64::differential {

// The status flags that the instruction may leave undefined, whatever its operands hold.
u32 possibly_undefined_flags(const Instruction& instruction);

// Whether any result but the status flags can differ between two correct processors.
bool has_loose_result(const Instruction& instruction);

// Each of these copies the emulator's answer into `cpu` wherever that answer is as good as the CPU's.
void accept_flags(u32 flags, const Outcome& emulator, Outcome& cpu);
void accept_x87_conditions(const Outcome& emulator, Outcome& cpu);
void accept_x87_pointers(const Outcome& emulator, Outcome& cpu);
void accept_fault_order(const Outcome& emulator, Outcome& cpu);
void accept_undefined(const SingleCase& single, const Outcome& emulator, Outcome& cpu);

}  // namespace rex64::differential
