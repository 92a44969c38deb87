// The layouts of FXSAVE and XSAVE, from volume 1 of Intel's manual, chapters 10 and 13.
#include "emu/save_area.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>

#include "emu/float/control.hpp"

namespace rex64::emu {
namespace {

using HalfVector = std::array<u8, 16>;

struct Area {
  struct StackSlot {
    u64 significand;
    u64 sign_and_exponent;
  };

  u16 control;
  u16 status;
  u16 occupied;
  u16 last_opcode;
  u64 last_instruction;
  u64 last_operand;
  u32 mxcsr;
  u32 mxcsr_mask;
  std::array<StackSlot, 8> stack;
  std::array<HalfVector, 16> xmm;
  std::array<u8, 96> unused;

  u64 present;    // XSTATE_BV
  u64 compacted;  // XCOMP_BV
  std::array<u64, 6> reserved;
  std::array<HalfVector, 16> ymm_high;  // The first extended component: compaction does not move it.
};
static_assert(offsetof(Area, present) == fxsave_area_size && sizeof(Area) == xsave_area_size);

constexpr u64 legacy_components = component::x87 | component::sse;
constexpr u64 all_components = legacy_components | component::avx;
constexpr u64 compacted_format = u64{1} << 63;

Area read_area(std::span<const u8> bytes) {
  Area area{};
  std::memcpy(&area, bytes.data(), bytes.size());
  return area;
}

void write_area(const Area& area, std::span<u8> bytes) { std::memcpy(bytes.data(), &area, bytes.size()); }

HalfVector half_of(const VectorRegister& ymm, int half) {
  return std::bit_cast<std::array<HalfVector, 2>>(ymm.bytes)[half];
}

void save_halves(const CpuState& cpu, int half, std::array<HalfVector, 16>& slots) {
  for (int i = 0; i < 16; ++i) slots[i] = half_of(cpu.ymm[i], half);
}

void restore_halves(CpuState& cpu, int half, const std::array<HalfVector, 16>& slots) {
  for (int i = 0; i < 16; ++i) std::memcpy(&cpu.ymm[i].bytes[16 * half], slots[i].data(), 16);
}

void save_x87(const X87State& fpu, Area& area, Pointers pointers) {
  const auto pointer = [&](u64 offset, u64 selector) {
    return pointers == Pointers::flat ? offset : selector << 32 | u32(offset);
  };
  area.control = fpu.control;
  area.status = x87::status_word(fpu);
  area.occupied = fpu.occupied;
  // As on AMD's processors, only an exception's handler is told where the x87 was.
  const bool pending = fpu.has_pending_exception();
  area.last_opcode = pending ? fpu.last_opcode : 0;
  area.last_instruction = pending ? pointer(fpu.last_instruction, fpu.last_code_selector) : 0;
  area.last_operand = pending ? pointer(fpu.last_operand, fpu.last_data_selector) : 0;
  for (int i = 0; i < 8; ++i) {
    const X87Register& value = fpu.registers[(fpu.top + i) % 8];
    area.stack[i] = {value.significand, value.sign_and_exponent};
  }
}

X87State restored_x87(const Area& area, Pointers pointers) {
  const bool flat = pointers == Pointers::flat;
  X87State fpu{.occupied = u8(area.occupied),
               .last_opcode = u16(area.last_opcode & x87::opcode_bits),
               .last_code_selector = u16(flat ? 0 : area.last_instruction >> 32),
               .last_data_selector = u16(flat ? 0 : area.last_operand >> 32),
               .last_instruction = flat ? area.last_instruction : u32(area.last_instruction),
               .last_operand = flat ? area.last_operand : u32(area.last_operand)};
  x87::set_control_word(fpu, area.control);
  x87::set_status_word(fpu, area.status);
  for (int i = 0; i < 8; ++i) {
    fpu.registers[(fpu.top + i) % 8] = {area.stack[i].significand, u16(area.stack[i].sign_and_exponent)};
  }
  return fpu;
}

void save(const CpuState& cpu, Area& area, u64 components, bool with_mxcsr, Pointers pointers) {
  if (components & component::x87) save_x87(cpu.x87, area, pointers);
  if (components & component::sse) save_halves(cpu, 0, area.xmm);
  if (components & component::avx) save_halves(cpu, 1, area.ymm_high);
  if (with_mxcsr) {
    area.mxcsr = cpu.mxcsr;
    area.mxcsr_mask = mxcsr::defined;
  }
}

// A component that is not present returns to its initial state.
void restore(CpuState& cpu, const Area& area, u64 components, u64 present, Pointers pointers) {
  static constexpr std::array<HalfVector, 16> zeros{};
  if (components & component::x87) cpu.x87 = present & component::x87 ? restored_x87(area, pointers) : X87State{};
  if (components & component::sse) restore_halves(cpu, 0, present & component::sse ? area.xmm : zeros);
  if (components & component::avx) restore_halves(cpu, 1, present & component::avx ? area.ymm_high : zeros);
}

bool is_header_valid(const Area& area) {
  if (area.compacted == 0) return !(area.present & ~all_components) && area.reserved[0] == 0;
  return (area.compacted & ~all_components) == compacted_format &&
         !(area.present & ~(area.compacted & all_components)) && area.reserved == decltype(area.reserved){};
}

// In the standard format MXCSR travels with either vector component, present or not. Compacted, it is part of SSE.
u32 restored_mxcsr(const CpuState& cpu, const Area& area, u64 components) {
  if (area.compacted == 0) return components & (component::sse | component::avx) ? area.mxcsr : cpu.mxcsr;
  if (!(components & component::sse)) return cpu.mxcsr;
  return area.present & component::sse ? area.mxcsr : mxcsr::initial;
}

}  // namespace

u64 components_in_use(const CpuState& cpu) {
  const auto any_set = [&](int half) {
    return std::any_of(cpu.ymm.begin(), cpu.ymm.end(), [&](auto& ymm) { return half_of(ymm, half) != HalfVector{}; });
  };
  return (cpu.x87 != X87State{} ? component::x87 : 0) |
         (any_set(0) || cpu.mxcsr != mxcsr::initial ? component::sse : 0) | (any_set(1) ? component::avx : 0);
}

void fxsave(const CpuState& cpu, FxsaveArea bytes, Pointers pointers) {
  Area area = read_area(bytes);
  save(cpu, area, legacy_components, true, pointers);
  write_area(area, bytes);
}

void xsave(const CpuState& cpu, XsaveArea bytes, u64 components, Pointers pointers) {
  components &= all_components;
  Area area = read_area(bytes);
  save(cpu, area, components, components & (component::sse | component::avx), pointers);
  area.present = (area.present & ~components) | (components_in_use(cpu) & components);
  write_area(area, bytes);
}

void xsavec(const CpuState& cpu, XsaveArea bytes, u64 components, Pointers pointers) {
  components &= all_components;
  Area area = read_area(bytes);
  area.present = components_in_use(cpu) & components;
  area.compacted = components | compacted_format;
  save(cpu, area, area.present, area.present & component::sse, pointers);
  write_area(area, bytes);
}

bool fxrstor(CpuState& cpu, std::span<const u8, fxsave_area_size> bytes, Pointers pointers) {
  const Area area = read_area(bytes);
  if (area.mxcsr & ~mxcsr::defined) return false;
  cpu.mxcsr = area.mxcsr;
  restore(cpu, area, legacy_components, legacy_components, pointers);
  return true;
}

bool xrstor(CpuState& cpu, std::span<const u8, xsave_area_size> bytes, u64 components, Pointers pointers) {
  const Area area = read_area(bytes);
  const u32 new_mxcsr = restored_mxcsr(cpu, area, components);
  if (!is_header_valid(area) || new_mxcsr & ~mxcsr::defined) return false;
  cpu.mxcsr = new_mxcsr;
  restore(cpu, area, components, area.present, pointers);
  return true;
}

}  // namespace rex64::emu
