// The layout of Linux's x86-64 signal frame.
#pragma once

#include "syscalls/abi/signal.hpp"

namespace rex64::sys::abi {

struct Sigcontext {
  std::array<u64, 16> registers{};  // r8 to r15, rdi, rsi, rbp, rbx, rdx, rax, rcx, rsp.
  u64 rip = 0;
  u64 rflags = 0;
  u16 cs = 0;
  u16 gs = 0;
  u16 fs = 0;
  u16 ss = 0;
  u64 error_code = 0;
  u64 trap = 0;
  u64 old_mask = 0;
  u64 fault_address = 0;
  u64 save_area = 0;
  std::array<u64, 8> reserved{};
};
static_assert(sizeof(Sigcontext) == 256);

struct Ucontext {
  static constexpr u64 has_xsave_area = 1;
  static constexpr u64 restores_ss = 2 | 4;

  u64 flags = 0;
  u64 link = 0;
  SignalStack stack{};
  Sigcontext context{};
  SignalSet mask{};
};

struct SignalFrame {
  u64 return_address = 0;
  Ucontext ucontext{};
  Siginfo info{};
};
static_assert(sizeof(SignalFrame) == 440);

// Lies in the bytes that FXSAVE leaves to software, and says that an XSAVE area follows.
struct XsaveDescription {
  static constexpr u32 offset = 464;
  static constexpr u32 start_marker = 0x4650'5853;
  static constexpr u32 end_marker = 0x4650'5845;

  u32 marker = start_marker;
  u32 size_with_end_marker = 0;
  u64 components = 0;
  u32 size = 0;
  u32 padding = 0;
};

}  // namespace rex64::sys::abi
