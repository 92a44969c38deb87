// Why an instruction did not complete, in the processor's terms. The layers above turn this into a signal.
#pragma once

#include "emu/memory/paging.hpp"

namespace rex64::emu {

// The values are the exception vectors, which Linux reports as `trapno`.
enum class Trap : u8 {
  divide_error = 0,
  debug = 1,
  breakpoint = 3,
  overflow = 4,
  invalid_opcode = 6,
  stack_segment = 12,
  general_protection = 13,
  page_fault = 14,
  x87_exception = 16,
  alignment_check = 17,
  simd_exception = 19,
};

// What the vector alone does not tell.
enum class Cause : u8 {
  none,
  unmapped,          // No region holds the address.
  forbidden,         // The region's permissions do not allow the access.
  past_end_of_file,  // The region is mapped, but its file ends before this page.
  non_canonical,
  misaligned,
  privileged,
  bad_operand,  // A reserved bit, a selector or an index that the instruction refuses.
  division_by_zero,
  quotient_too_large,
  single_step,  // The trap flag was set.
  undefined,    // No x86-64 processor has this instruction, or it is UD2 and its kin.
  unsupported,  // Some processors have this instruction, but the CPU model does not.
};

// Registers, memory and rip are as they were before the instruction. The exceptions are the traps (debug, breakpoint
// and overflow), which come after theirs, and a repeated string instruction, which keeps the elements that it finished.
struct Fault {
  Trap trap = Trap::general_protection;
  Cause cause = Cause::none;
  Access access = Access::read;  // For faults of memory accesses.
  u64 address = 0;               // For faults of memory accesses: the first byte that failed.
  u32 error_code = 0;            // What the processor pushes, which Linux reports as `err`.
};

}  // namespace rex64::emu
