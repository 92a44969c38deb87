// Checks that every feature CPUID advertises really runs and that CPUID, XCR0 and the save areas agree, whatever the
// feature set is.
#include <cpuid.h>

#include "probe.h"

#define IF(cond, what, code) \
  TRY(what ", if advertised", if (cond) asm volatile(code : : "D"(area) : "rax", "rcx", "rdx", "xmm0", "memory"))
static unsigned char area[1 << 15] __attribute__((aligned(64)));
static unsigned a, b, c, d, c1, d1, b7, xcr0;

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  unsigned top = __get_cpuid_max(0, 0);
  __cpuid(1, a, b, c1, d1);
  if (top >= 7) __cpuid_count(7, 0, a, b7, c, d);
  unsigned baseline = 1 | bit_CMPXCHG8B | bit_CMOV | bit_MMX | bit_FXSAVE | bit_SSE | bit_SSE2;
  yes("x86-64 baseline features", (d1 & baseline) == baseline);
  __cpuid(0x80000001, a, b, c, d);
  yes("long mode", d >> 29 & 1);
  IF(d >> 27 & 1, "rdtscp", "rdtscp");
  IF(c1 & bit_SSSE3, "ssse3", "pshufb %%xmm0, %%xmm0");
  IF(c1 & bit_SSE4_1, "sse4.1", "roundsd $1, %%xmm0, %%xmm0");
  IF(c1 & bit_SSE4_2, "sse4.2", "pcmpistri $12, %%xmm0, %%xmm0; crc32 %%ecx, %%eax");
  IF(c1 & bit_POPCNT, "popcnt", "popcnt %%rcx, %%rax");
  IF(c1 & bit_AES, "aes", "aesenc %%xmm0, %%xmm0");
  IF(c1 & bit_RDRND, "rdrand", "rdrand %%rax");
  IF(b7 & bit_BMI2, "bmi2", "pdep %%rcx, %%rdx, %%rax");
  int xsave = c1 & bit_OSXSAVE;
  if (xsave) asm volatile("xgetbv" : "=a"(xcr0), "=d"(d) : "c"(0));
  int avx = (c1 & bit_AVX) && (xcr0 & 6) == 6;
  IF(avx, "avx", "vaddps %%ymm0, %%ymm0, %%ymm0; vzeroupper");
  IF(avx && (b7 & bit_AVX2), "avx2", "vpaddb %%ymm0, %%ymm0, %%ymm0; vzeroupper");
  IF(avx && (c1 & bit_FMA), "fma", "vfmadd132sd %%xmm0, %%xmm0, %%xmm0");
  asm volatile("mov $0x5a, %%eax; movd %%eax, %%xmm2; fxsave (%0); pxor %%xmm2, %%xmm2; fxrstor (%0); movd %%xmm2, (%0)"
               :
               : "r"(area)
               : "rax", "xmm2", "memory");
  printf("fxsave slot of xmm2 %#x, restored %#x\n", area[160 + 32], area[0]);
  int agrees = 1, fits = 1;
  if (xsave) {
    __cpuid_count(13, 0, a, b, c, d);
    agrees = top >= 13 && (c1 & bit_XSAVE) && (xcr0 & 3) == 3 && !(xcr0 & ~a) && b >= 576 && b <= c && c < sizeof area;
    if (agrees) {
      memset(area, 0, b);
      memset(area + b, 0xee, sizeof area - b);
      asm volatile("xsave (%0)" : : "r"(area), "a"(xcr0 & 0xff), "d"(0) : "memory");
      fits = all_are((char*)area + b, sizeof area - b, 0xee) && !(area[512] & ~xcr0);
    }
  }
  yes("leaf 13 agrees with XCR0, if XSAVE is enabled", agrees);
  yes("xsave stays within the advertised size", fits);
  return 0;
}
