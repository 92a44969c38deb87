// Checks SSE results and MXCSR exception flags for NaNs, signed zeros, overflow, conversions and directed rounding.
#include "probe.h"

#define QNAN_A 0x7ff8000000000aaa
#define QNAN_B 0xfff8000000000bbb
#define SNAN_C 0x7ff0000000000ccc
#define ONE 0x3ff0000000000000
#define THREE 0x4008000000000000
#define INF 0x7ff0000000000000
#define SIGN 0x8000000000000000
// Runs an instruction with xmm0 = a and xmm1 = b under the given MXCSR.
#define OP(what, mode, insn, a, b)                                                                                \
  do {                                                                                                            \
    unsigned csr = mode, normal = 0x1f80;                                                                         \
    unsigned long r = a;                                                                                          \
    asm volatile("movq %0, %%xmm0; movq %2, %%xmm1; ldmxcsr %1;" insn "; stmxcsr %1; ldmxcsr %3; movq %%xmm0, %0" \
                 : "+r"(r), "+m"(csr)                                                                             \
                 : "r"((unsigned long)(b)), "m"(normal)                                                           \
                 : "rax", "xmm0", "xmm1");                                                                        \
    printf("%s: %016lx flags %02x\n", what, r, csr & 0x3f);                                                       \
  } while (0)
#define TWO(name) name " %%xmm1, %%xmm0"

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  OP("inf - inf", 0x1f80, TWO("subsd"), INF, INF);
  OP("sqrt(-1)", 0x1f80, TWO("sqrtsd"), 0, SIGN | ONE);
  OP("quiet + quiet", 0x1f80, TWO("addsd"), QNAN_A, QNAN_B);
  OP("quiet * signalling", 0x1f80, TWO("mulsd"), QNAN_A, SNAN_C);
  OP("1 + signalling", 0x1f80, TWO("addsd"), ONE, SNAN_C);
  OP("min(NaN, 1)", 0x1f80, TWO("minsd"), QNAN_A, ONE);
  OP("max(1, signalling)", 0x1f80, TWO("maxsd"), ONE, SNAN_C);
  OP("min(+0, -0)", 0x1f80, TWO("minsd"), 0, SIGN);
  OP("ucomisd on quiet", 0x1f80, TWO("ucomisd"), ONE, QNAN_A);
  OP("comisd on quiet", 0x1f80, TWO("comisd"), ONE, QNAN_A);
  OP("1 / 0", 0x1f80, TWO("divsd"), ONE, 0);
  OP("max * 3", 0x1f80, TWO("mulsd"), INF - 1, THREE);
  OP("min / 3", 0x1f80, TWO("divsd"), 1L << 52, THREE);
  OP("1 / 3 to nearest", 0x1f80, TWO("divsd"), ONE, THREE);
  OP("1 / 3 upward", 0x5f80, TWO("divsd"), ONE, THREE);
  OP("1 - 1 downward", 0x3f80, TWO("subsd"), ONE, ONE);
  OP("NaN to int32", 0x1f80, "cvttsd2si %%xmm1, %%eax; movq %%rax, %%xmm0", 0, QNAN_A);
  OP("flags are sticky", 0x1f84, TWO("addsd"), ONE, ONE);
  return 0;
}
