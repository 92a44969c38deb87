// The fields of MXCSR and of the x87's control and status words.
#pragma once

#include "emu/cpu_state.hpp"
#include "emu/float/soft_float.hpp"

namespace rex64::emu {

// How COMISS and FCOMI report a comparison in RFLAGS.
constexpr u32 flags_for(fp::Order order) {
  constexpr u32 flags[] = {flag::carry, flag::zero, 0, flag::carry | flag::zero | flag::parity};
  return flags[u8(order)];
}

namespace mxcsr {
constexpr u32 denormals_are_zero = 1 << 6;
constexpr int masks_shift = 7;
constexpr int rounding_shift = 13;
constexpr u32 rounding = 3 << rounding_shift;
constexpr u32 flush_to_zero = 1 << 15;

constexpr u32 initial = 0x1f80;
constexpr u32 defined = 0xffff;
}  // namespace mxcsr

namespace x87 {
constexpr u16 exceptions = 0x3f;  // Flags in the status word, masks in the control word.
constexpr u16 stack_fault = 1 << 6;
constexpr u16 error_summary = 1 << 7;
constexpr u16 c0 = 1 << 8;
constexpr u16 c1 = 1 << 9;
constexpr u16 c2 = 1 << 10;
constexpr int top_shift = 11;
constexpr u16 c3 = 1 << 14;
constexpr u16 busy = 1 << 15;
constexpr u16 condition_codes = c0 | c1 | c2 | c3;

constexpr int precision_shift = 8;
constexpr int rounding_shift = 10;

constexpr u16 opcode_bits = 0x7ff;

inline u16 status_word(const X87State& fpu) {
  return fpu.status | fpu.top << top_shift | (fpu.has_pending_exception() ? error_summary | busy : 0);
}

constexpr void set_status_word(X87State& fpu, u16 word) {
  fpu.status = word & (exceptions | stack_fault | condition_codes);
  fpu.top = word >> top_shift & 7;
}

// Of the reserved bits, bit 6 reads as one and the others as zero.
constexpr void set_control_word(X87State& fpu, u16 word) { fpu.control = (word & 0x1f3f) | 0x40; }
}  // namespace x87

}  // namespace rex64::emu
