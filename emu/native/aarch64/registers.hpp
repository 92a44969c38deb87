// What each register of an AArch64 host holds, and how instructions name registers and memory.
#pragma once

// asmjit does not install its a64.h.
#include <asmjit/arm/a64assembler.h>
#include <asmjit/arm/a64utils.h>
#include <asmjit/core.h>

#include "emu/native/back_end.hpp"

namespace rex64::emu::native::aarch64 {

namespace a64 = asmjit::a64;
using a64::Gp;
using a64::Inst;
using a64::Vec;
using asmjit::InstId;

// X0 to X15 are the guest's registers. X18 belongs to the host's system, and X29 keeps its chain of frames.
constexpr u8 guest_count = 16;
constexpr std::array<u8, 5> temporary_registers{16, 19, 20, 21, 22};
constexpr a64::GpX frame_base = a64::x23;
constexpr a64::GpX core_base = a64::x24;
constexpr a64::GpX budget = a64::x25;
constexpr a64::GpX readable_pages = a64::x26;
constexpr a64::GpX writable_pages = a64::x27;
constexpr a64::GpX page_frames = a64::x28;
// These two hold nothing from one operation to the next. So a call may overwrite the link register.
constexpr a64::GpX scratch = a64::x17;
constexpr a64::GpX second_scratch = a64::x30;

// V0 to V7 are scratch, V8 to V15 hold constants, and the rest are the XMM registers. Upper halves stay in the Core.
constexpr Vec xmm(u8 number) { return a64::VecV(16 + number); }

// A register that holds this word twice.
struct Constant {
  Vec home;
  u64 word;
};
namespace constant {
constexpr Constant zero{a64::v8, 0};
constexpr Constant bit_of_each_byte{a64::v9, 0x8040'2010'0804'0201};
constexpr Constant least_single{a64::v10, 0x0080'0000'0080'0000};  // Of the normal numbers.
constexpr Constant least_double{a64::v11, 0x0010'0000'0000'0000};
constexpr Constant least_single_as_double{a64::v12, 0x3810'0000'0000'0000};
constexpr Constant single_2_to_minus_63{a64::v13, 0x2000'0000'2000'0000};
constexpr Constant single_2_to_minus_31{a64::v14, 0x3000'0000'3000'0000};
constexpr Constant double_2_to_minus_255{a64::v15, 0x3000'0000'0000'0000};
[[maybe_unused]] constexpr std::array all{zero,
                                          bit_of_each_byte,
                                          least_single,
                                          least_double,
                                          least_single_as_double,
                                          single_2_to_minus_63,
                                          single_2_to_minus_31,
                                          double_2_to_minus_255};
}  // namespace constant

// FPSR's flags for an overflow and for an inexact result. In MXCSR they lie one bit higher.
constexpr u32 fpsr_overflow = 1 << 2;
constexpr u32 fpsr_inexact = 1 << 4;

inline Gp sized(const Gp& whole, u32 size) { return size == 8 ? Gp(whole.x()) : Gp(whole.w()); }

// The lowest `size` bytes, as one value.
inline Vec scalar(const Vec& whole, u32 size) {
  return std::array<Vec, 5>{whole.b(), whole.h(), whole.s(), whole.d(), whole.q()}[std::countr_zero(size)];
}
inline Vec lanes(const Vec& whole, u32 size) {
  return std::array<Vec, 4>{whole.b16(), whole.h8(), whole.s4(), whole.d2()}[std::countr_zero(size)];
}
// Those of the lower 8 bytes.
inline Vec low_lanes(const Vec& whole, u32 size) {
  return std::array<Vec, 3>{whole.b8(), whole.h4(), whole.s2()}[std::countr_zero(size)];
}
inline Vec lane_at(const Vec& whole, u32 size, u32 index) {
  return std::array<Vec, 4>{whole.b(index), whole.h(index), whole.s(index), whole.d(index)}[std::countr_zero(size)];
}

// The operand for `size` bytes at base + offset. If no instruction reaches that far, it puts the address in `spare`.
a64::Mem reach(a64::Assembler& as, const Gp& base, i64 offset, u32 size, const Gp& spare = second_scratch);

// Puts the guest's MXCSR, with the flags that compiled code has raised, in `scratch`.
void read_mxcsr(a64::Assembler& as);

}  // namespace rex64::emu::native::aarch64
