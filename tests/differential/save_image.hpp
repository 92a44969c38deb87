// The layout of XSAVE, written apart from the emulator's so that neither can hide a mistake of the other.
#pragma once

#include "emu/cpu_state.hpp"

namespace rex64::differential {

struct alignas(64) SaveImage {
  using Half = std::array<u8, 16>;
  static constexpr u64 all_components = 7;
  static constexpr u32 top_shift = 11;

  SaveImage() = default;
  explicit SaveImage(const emu::CpuState& cpu);
  void copy_to(emu::CpuState& cpu) const;

  u16 control = 0;
  u16 status = 0;
  u16 occupied = 0;
  u16 last_opcode = 0;
  u64 last_instruction = 0;
  u64 last_operand = 0;
  u32 mxcsr = 0;
  u32 mxcsr_mask = 0;
  std::array<Half, 8> stack{};
  std::array<Half, 16> xmm{};
  std::array<u8, 96> unused{};
  u64 components = 0;
  std::array<u64, 7> reserved{};
  std::array<Half, 16> ymm_high{};
};
static_assert(sizeof(SaveImage) == 832);

}  // namespace rex64::differential
