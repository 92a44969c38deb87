// The floating-point and vector registers in the memory layouts of FXSAVE and XSAVE, which signal frames also use.
#pragma once

#include <span>

#include "emu/cpu_model.hpp"
#include "emu/cpu_state.hpp"

namespace rex64::emu {

// The state components, as bits of XCR0 and of XSTATE_BV.
namespace component {
constexpr u64 x87 = 1;
constexpr u64 sse = 2;
constexpr u64 avx = 4;
}  // namespace component

constexpr u32 fxsave_area_size = 512;
constexpr u32 xsave_area_size = 832;

// The components that the model's XSAVE handles: none when it has only FXSAVE.
constexpr u64 xsave_components(CpuModel model) {
  return model == CpuModel::x86_64_v3 ? component::x87 | component::sse | component::avx : 0;
}

// The components that differ from their initial state.
u64 components_in_use(const CpuState& cpu);

// How the x87's last instruction and operand are stored: in 64 bits (REX.W), or in 32 with a selector.
enum class Pointers : bool { flat, segmented };

using FxsaveArea = std::span<u8, fxsave_area_size>;
using XsaveArea = std::span<u8, xsave_area_size>;

// As the instructions. Bytes that the instruction does not write keep their values.
void fxsave(const CpuState& cpu, FxsaveArea area, Pointers pointers = Pointers::flat);
void xsave(const CpuState& cpu, XsaveArea area, u64 components, Pointers pointers = Pointers::flat);
void xsavec(const CpuState& cpu, XsaveArea area, u64 components, Pointers pointers = Pointers::flat);

// They return false, with nothing changed, where the instruction would fault.
[[nodiscard]] bool fxrstor(CpuState& cpu, std::span<const u8, fxsave_area_size> area,
                           Pointers pointers = Pointers::flat);
[[nodiscard]] bool xrstor(CpuState& cpu, std::span<const u8, xsave_area_size> area, u64 components,
                          Pointers pointers = Pointers::flat);

}  // namespace rex64::emu
