// Which processor the guest sees: the instructions that exist, and what CPUID says of them.
#pragma once

#include "host/integers.hpp"

namespace rex64::emu {

// The psABI's levels. v3 also has ADX, AES-NI, PCLMULQDQ, SHA, RDRAND, RDTSCP and FSGSBASE.
enum class CpuModel : u8 { x86_64, x86_64_v2, x86_64_v3 };

struct CpuidResult {
  u32 eax = 0;
  u32 ebx = 0;
  u32 ecx = 0;
  u32 edx = 0;
};

CpuidResult cpuid(CpuModel model, u32 leaf, u32 subleaf);

}  // namespace rex64::emu
