#include "emu/cpu_model.hpp"

#include <array>
#include <cstring>
#include <string_view>

#include "emu/save_area.hpp"

namespace rex64::emu {
namespace {

// C libraries read features and cache sizes only from vendors that they know, so the vendor is Intel.
constexpr std::string_view vendor = "GenuineIntel";
constexpr u32 last_basic_leaf = 0xd;
constexpr u32 first_extended_leaf = 0x8000'0000;
constexpr u32 last_extended_leaf = 0x8000'0008;
constexpr u32 cache_line_size = 64;

template <int... positions>
constexpr u32 bits = ((u32{1} << positions) | ...);

u32 text_at(std::string_view text, std::size_t offset) {
  u32 word = 0;
  if (offset < text.size()) text.copy(reinterpret_cast<char*>(&word), sizeof word, offset);
  return word;
}

CpuidResult features(CpuModel model) {
  constexpr std::array<u32, 3> signatures{0x6f2, 0x106a5, 0x306d4};  // Core 2, Nehalem, Broadwell.
  constexpr u32 baseline = bits</*FPU*/ 0, /*TSC*/ 4, /*CX8*/ 8, /*CMOV*/ 15, /*CLFSH*/ 19, /*MMX*/ 23, /*FXSR*/ 24,
                                /*SSE*/ 25, /*SSE2*/ 26>;
  constexpr u32 v2 = bits</*SSE3*/ 0, /*SSSE3*/ 9, /*CX16*/ 13, /*SSE4.1*/ 19, /*SSE4.2*/ 20, /*POPCNT*/ 23>;
  constexpr u32 v3 = v2 | bits</*PCLMULQDQ*/ 1, /*FMA*/ 12, /*MOVBE*/ 22, /*AES*/ 25, /*XSAVE*/ 26, /*OSXSAVE*/ 27,
                               /*AVX*/ 28, /*F16C*/ 29, /*RDRAND*/ 30>;
  const auto level = static_cast<int>(model);
  return {signatures[level], 1 << 16 | cache_line_size / 8 << 8, std::array{0U, v2, v3}[level], baseline};
}

CpuidResult structured_features(CpuModel model) {
  constexpr u32 fast_strings = bits</*ERMS*/ 9>;
  constexpr u32 v3 = bits</*FSGSBASE*/ 0, /*BMI1*/ 3, /*AVX2*/ 5, /*BMI2*/ 8, /*ADX*/ 19, /*SHA*/ 29>;
  return {.ebx = fast_strings | (model == CpuModel::x86_64_v3 ? v3 : 0)};
}

CpuidResult extended_features(CpuModel model) {
  CpuidResult result{.ecx = bits</*PREFETCHW*/ 8>, .edx = bits</*SYSCALL*/ 11, /*NX*/ 20, /*LM*/ 29>};
  if (model >= CpuModel::x86_64_v2) result.ecx |= bits</*LAHF*/ 0>;
  if (model >= CpuModel::x86_64_v3) {
    result.ecx |= bits</*LZCNT*/ 5>;
    result.edx |= bits</*RDTSCP*/ 27>;
  }
  return result;
}

struct Cache {
  enum Type : u8 { data = 1, instructions, unified } type;
  u32 level;
  u32 ways;
  u32 kibibytes;
};
constexpr std::array<Cache, 4> caches{{
    {Cache::data, 1, 8, 32},
    {Cache::instructions, 1, 8, 32},
    {Cache::unified, 2, 8, 256},
    {Cache::unified, 3, 16, 8192},
}};

CpuidResult cache_parameters(u32 index) {
  if (index >= caches.size()) return {};
  const Cache& cache = caches[index];
  const u32 sets = cache.kibibytes * 1024 / cache.ways / cache_line_size;
  return {cache.type | cache.level << 5 | bits</*self-initialising*/ 8>, (cache.ways - 1) << 22 | (cache_line_size - 1),
          sets - 1};
}

// One thread on one core.
CpuidResult topology(u32 level) {
  if (level > 1) return {.ecx = level & 0xff};
  return {.ebx = 1, .ecx = (level + 1) << 8 | level};
}

CpuidResult save_area(CpuModel model, u32 subleaf) {
  constexpr u32 avx_size = 256;
  const auto components = static_cast<u32>(xsave_components(model));
  if (components == 0) return {};
  switch (subleaf) {
    case 0:
      return {components, xsave_area_size, xsave_area_size};
    case 1:
      return {bits</*XSAVEOPT*/ 0, /*XSAVEC*/ 1>, xsave_area_size};
    case 2:
      return {avx_size, xsave_area_size - avx_size};
    default:
      return {};
  }
}

CpuidResult brand(CpuModel model, u32 part) {
  constexpr std::array<std::string_view, 3> names{"rex64 x86-64", "rex64 x86-64-v2", "rex64 x86-64-v3"};
  const std::string_view name = names[static_cast<int>(model)];
  const std::size_t start = part * sizeof(CpuidResult);
  return {text_at(name, start), text_at(name, start + 4), text_at(name, start + 8), text_at(name, start + 12)};
}

}  // namespace

CpuidResult cpuid(CpuModel model, u32 leaf, u32 subleaf) {
  switch (leaf) {
    case 0:
      return {last_basic_leaf, text_at(vendor, 0), text_at(vendor, 8), text_at(vendor, 4)};
    case 1:
      return features(model);
    case 2:
      return {.eax = 0xff01};  // Its one descriptor says to use leaf 4.
    case 4:
      return cache_parameters(subleaf);
    case 7:
      return subleaf == 0 ? structured_features(model) : CpuidResult{};
    case 0xb:
      return topology(subleaf);
    case 0xd:
      return save_area(model, subleaf);
    case first_extended_leaf:
      return {.eax = last_extended_leaf};
    case 0x8000'0001:
      return extended_features(model);
    case 0x8000'0002:
    case 0x8000'0003:
    case 0x8000'0004:
      return brand(model, leaf - 0x8000'0002);
    case 0x8000'0006:
      return {.ecx = caches[2].kibibytes << 16 | /*eight ways*/ 6 << 12 | cache_line_size};
    case 0x8000'0007:
      return {.edx = bits</*invariant TSC*/ 8>};
    case last_extended_leaf:
      return {.eax = /*virtual address bits*/ 48 << 8 | /*physical*/ 46};
    default:
      return {};
  }
}

}  // namespace rex64::emu
