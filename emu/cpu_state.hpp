// The registers of one thread: plain data that the layers above copy, save and edit freely.
#pragma once

#include <array>

#include "host/integers.hpp"

namespace rex64::emu {

// General registers, in the order of their encodings.
enum Gpr : u8 { rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15 };

enum class Segment : u8 { es, cs, ss, ds, fs, gs };

// The bits of RFLAGS.
namespace flag {
constexpr u32 carry = 1 << 0;
constexpr u32 always_one = 1 << 1;
constexpr u32 parity = 1 << 2;
constexpr u32 adjust = 1 << 4;
constexpr u32 zero = 1 << 6;
constexpr u32 sign = 1 << 7;
constexpr u32 trap = 1 << 8;
constexpr u32 interrupt = 1 << 9;
constexpr u32 direction = 1 << 10;
constexpr u32 overflow = 1 << 11;
constexpr u32 nested_task = 1 << 14;
constexpr u32 resume = 1 << 16;
constexpr u32 alignment_check = 1 << 18;
constexpr u32 identification = 1 << 21;

constexpr u32 status = carry | parity | adjust | zero | sign | overflow;
constexpr u32 user_writable = status | trap | direction | nested_task | alignment_check | identification;
}  // namespace flag

// A YMM register. Its first 16 bytes are the XMM register.
struct alignas(32) VectorRegister {
  std::array<u8, 32> bytes{};
  bool operator==(const VectorRegister&) const = default;
};

// An x87 data register. Its significand is also an MMX register.
struct alignas(8) X87Register {
  u64 significand = 0;
  u16 sign_and_exponent = 0;
  bool operator==(const X87Register&) const = default;
};

struct X87State {
  std::array<X87Register, 8> registers{};  // R0 to R7. ST(i) is registers[(top + i) % 8].
  u16 control = 0x037f;
  u16 status = 0;  // Without TOP, and without ES and B, which follow from the flags and the masks.
  u8 top = 0;
  u8 occupied = 0;  // Bit i is set when registers[i] is not empty: the tag word as FXSAVE abridges it.
  u16 last_opcode = 0;
  u16 last_code_selector = 0;
  u16 last_data_selector = 0;
  u64 last_instruction = 0;
  u64 last_operand = 0;

  // An exception flag is set and not masked: the next waiting instruction raises it.
  bool has_pending_exception() const { return (status & ~control & 0x3f) != 0; }
  void enter_mmx() {
    top = 0;
    occupied = 0xff;
  }
  bool operator==(const X87State&) const = default;
};

// A default CpuState is the state in which Linux starts a program.
struct CpuState {
  std::array<u64, 16> gpr{};
  u64 fs_base = 0;
  u64 gs_base = 0;
  u64 rip = 0;
  u32 rflags = flag::always_one | flag::interrupt;
  u32 mxcsr = 0x1f80;
  std::array<VectorRegister, 16> ymm{};
  X87State x87;
  std::array<u16, 6> selectors{0, 0x33, 0x2b, 0, 0, 0};  // Indexed by Segment.
  bool operator==(const CpuState&) const = default;
};

}  // namespace rex64::emu
