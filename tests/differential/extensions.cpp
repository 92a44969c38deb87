// The table of extensions, written from the manuals and independent of the emulator's own.
#include "tests/differential/extensions.hpp"

#include <algorithm>

namespace rex64::differential {

std::span<const Extension> extensions() {
  constexpr auto v1 = emu::CpuModel::x86_64;
  constexpr auto v2 = emu::CpuModel::x86_64_v2;
  constexpr auto v3 = emu::CpuModel::x86_64_v3;
  constexpr auto never = std::nullopt;
  constexpr auto eax = &emu::CpuidResult::eax;
  constexpr auto ebx = &emu::CpuidResult::ebx;
  constexpr auto ecx = &emu::CpuidResult::ecx;
  constexpr auto edx = &emu::CpuidResult::edx;
  constexpr u32 extended = 0x8000'0001;
  // clang-format off
  static const Extension table[] = {
      {"base", v1, extended, edx, 29,
       {ZYDIS_ISA_SET_I86, ZYDIS_ISA_SET_I186, ZYDIS_ISA_SET_I286REAL, ZYDIS_ISA_SET_I286PROTECTED, ZYDIS_ISA_SET_I386,
        ZYDIS_ISA_SET_I486REAL, ZYDIS_ISA_SET_I486, ZYDIS_ISA_SET_PENTIUMREAL, ZYDIS_ISA_SET_PPRO,
        ZYDIS_ISA_SET_LONGMODE, ZYDIS_ISA_SET_FAT_NOP, ZYDIS_ISA_SET_PREFETCH_NOP, ZYDIS_ISA_SET_PAUSE,
        ZYDIS_ISA_SET_RDPMC}},
      {"x87", v1, 1, edx, 0, {ZYDIS_ISA_SET_X87}},
      {"CMOV", v1, 1, edx, 15, {ZYDIS_ISA_SET_CMOV, ZYDIS_ISA_SET_FCMOV}},
      {"CLFLUSH", v1, 1, edx, 19, {ZYDIS_ISA_SET_CLFSH}},
      {"MMX", v1, 1, edx, 23, {ZYDIS_ISA_SET_PENTIUMMMX}},
      {"FXSAVE", v1, 1, edx, 24, {ZYDIS_ISA_SET_FXSAVE, ZYDIS_ISA_SET_FXSAVE64}},
      {"SSE", v1, 1, edx, 25, {ZYDIS_ISA_SET_SSE, ZYDIS_ISA_SET_SSEMXCSR, ZYDIS_ISA_SET_SSE_PREFETCH}},
      {"SSE2", v1, 1, edx, 26, {ZYDIS_ISA_SET_SSE2, ZYDIS_ISA_SET_SSE2MMX}},
      {"SSE3", v2, 1, ecx, 0, {ZYDIS_ISA_SET_SSE3, ZYDIS_ISA_SET_SSE3X87}},
      {"SSSE3", v2, 1, ecx, 9, {ZYDIS_ISA_SET_SSSE3, ZYDIS_ISA_SET_SSSE3MMX}},
      {"CMPXCHG16B", v2, 1, ecx, 13, {ZYDIS_ISA_SET_CMPXCHG16B}},
      {"SSE4.1", v2, 1, ecx, 19, {ZYDIS_ISA_SET_SSE4}},
      {"SSE4.2", v2, 1, ecx, 20, {ZYDIS_ISA_SET_SSE42}},
      {"POPCNT", v2, 1, ecx, 23, {ZYDIS_ISA_SET_POPCNT}},
      {"LAHF", v2, extended, ecx, 0, {ZYDIS_ISA_SET_LAHF}},
      {"PCLMULQDQ", v3, 1, ecx, 1, {ZYDIS_ISA_SET_PCLMULQDQ}},
      {"FMA", v3, 1, ecx, 12, {ZYDIS_ISA_SET_FMA}},
      {"MOVBE", v3, 1, ecx, 22, {ZYDIS_ISA_SET_MOVBE}},
      {"AES-NI", v3, 1, ecx, 25, {ZYDIS_ISA_SET_AES, ZYDIS_ISA_SET_AVXAES}},
      {"XSAVE", v3, 1, ecx, 26, {ZYDIS_ISA_SET_XSAVE}},
      {"XSAVEOPT", v3, 13, eax, 0, {ZYDIS_ISA_SET_XSAVEOPT}, 1},
      {"XSAVEC", v3, 13, eax, 1, {ZYDIS_ISA_SET_XSAVEC}, 1},
      {"AVX", v3, 1, ecx, 28, {ZYDIS_ISA_SET_AVX}},
      {"F16C", v3, 1, ecx, 29, {ZYDIS_ISA_SET_F16C}},
      {"RDRAND", v3, 1, ecx, 30, {ZYDIS_ISA_SET_RDRAND}},
      {"FSGSBASE", v3, 7, ebx, 0, {ZYDIS_ISA_SET_RDWRFSGS}},
      {"BMI1", v3, 7, ebx, 3, {ZYDIS_ISA_SET_BMI1}},
      {"AVX2", v3, 7, ebx, 5, {ZYDIS_ISA_SET_AVX2, ZYDIS_ISA_SET_AVX2GATHER}},
      {"BMI2", v3, 7, ebx, 8, {ZYDIS_ISA_SET_BMI2}},
      {"ADX", v3, 7, ebx, 19, {ZYDIS_ISA_SET_ADOX_ADCX}},
      {"SHA", v3, 7, ebx, 29, {ZYDIS_ISA_SET_SHA}},
      {"LZCNT", v3, extended, ecx, 5, {ZYDIS_ISA_SET_LZCNT}},
      {"RDTSCP", v3, extended, edx, 27, {ZYDIS_ISA_SET_RDTSCP}},
      {"MONITOR", never, 1, ecx, 3, {ZYDIS_ISA_SET_MONITOR}},
      {"RTM", never, 7, ebx, 11, {ZYDIS_ISA_SET_RTM}},
      {"AVX-512", never, 7, ebx, 16, {ZYDIS_ISA_SET_AVX512F_KOP}},
      {"RDSEED", never, 7, ebx, 18, {ZYDIS_ISA_SET_RDSEED}},
      {"CLFLUSHOPT", never, 7, ebx, 23, {ZYDIS_ISA_SET_CLFLUSHOPT}},
      {"CLWB", never, 7, ebx, 24, {ZYDIS_ISA_SET_CLWB}},
      {"PKU", never, 7, ecx, 3, {ZYDIS_ISA_SET_PKU}},
      {"GFNI", never, 7, ecx, 8, {ZYDIS_ISA_SET_GFNI, ZYDIS_ISA_SET_AVX_GFNI}},
      {"VAES", never, 7, ecx, 9, {ZYDIS_ISA_SET_VAES}},
      {"VPCLMULQDQ", never, 7, ecx, 10, {ZYDIS_ISA_SET_VPCLMULQDQ}},
      {"RDPID", never, 7, ecx, 22, {ZYDIS_ISA_SET_RDPID}},
      {"SSE4A", never, extended, ecx, 6, {ZYDIS_ISA_SET_SSE4A}},
      {"FMA4", never, extended, ecx, 16, {ZYDIS_ISA_SET_FMA4}},
  };
  // clang-format on
  return table;
}

const Extension* extension_of(const Instruction& instruction) {
  for (const Extension& extension : extensions()) {
    if (std::ranges::count(extension.sets, instruction.meta.isa_set) != 0) return &extension;
  }
  return nullptr;
}

}  // namespace rex64::differential
