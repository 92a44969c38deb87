// Chains of floating-point instructions on numbers near the limits within which compiled code trusts the host.
// Each chain prints a hash of its results and of MXCSR's flags.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { rounds = 6000 };

static uint64_t next(void) {
  static uint64_t state = 1;
  state ^= state << 13;
  state ^= state >> 7;
  return state ^= state << 17;
}

// The lanes of a round have about the same exponent, so that they often pass the checks together, and cancel.
static void fill(unsigned char* bytes, int size, int lane_size) {
  static const int exponents[2][8] = {{0, 12, 31, 33, 42, 63, 65, 126}, {0, 31, 63, 126, 170, 255, 257, 1022}};
  const int fraction_bits = lane_size == 4 ? 23 : 52, bias = lane_size == 4 ? 127 : 1023;
  const int exponent = exponents[lane_size / 8][next() % 8] * (next() % 2 ? 1 : -1);
  const uint64_t varying = next() % 2 ? 3 : (UINT64_C(1) << fraction_bits) - 1;
  const int spread = 1 + next() % 3, has_signs = next() % 2;
  for (int at = 0; at < size; at += lane_size) {
    uint64_t lane =
        (uint64_t)(bias + exponent + 1 - next() % spread - next() % 2) << fraction_bits | (next() & varying);
    if (next() % 32 == 0) lane = 0;
    if (next() % 256 == 0) lane = next();
    lane |= (next() & has_signs) << (8 * lane_size - 1);
    memcpy(bytes + at, &lane, lane_size);
  }
}

static void run(const char* name, void (*chain)(void* registers, uint32_t* mxcsr), int lane_size) {
  static const uint32_t modes[] = {0x1f80, 0x1f80, 0x1f80, 0x9fc0};  // The last has FTZ and DAZ.
  uint64_t hash = 0;
  for (int round = 0; round < rounds; ++round) {
    uint64_t registers[12];
    uint32_t mxcsr = modes[next() % 4];
    fill((unsigned char*)registers, sizeof registers, lane_size);
    chain(registers, &mxcsr);
    hash += mxcsr;
    for (int i = 0; i < 12; ++i) hash = (hash ^ hash >> 29 ^ registers[i]) * 0x9e3779b97f4a7c15;
  }
  printf("%s %016llx\n", name, (unsigned long long)hash);
}

// In `text`, \t is the type's suffix, and \a, \b and \c are registers. The destination comes last.
#define CHAIN(name, type, width, text)                                                         \
  static void name##_##type##_##width(void* registers, uint32_t* mxcsr) {                      \
    __asm__ volatile(                                                                          \
        "vmovups (%0), %%ymm0; vmovups 32(%0), %%ymm1; vmovups 64(%0), %%ymm2; ldmxcsr (%1)\n" \
        ".macro chain t, a, b, c\n" text                                                       \
        "\n.endm\n"                                                                            \
        "chain " #type ", %%" #width "0, %%" #width "1, %%" #width                             \
        "2\n.purgem chain\n"                                                                   \
        "stmxcsr (%1); vmovups %%ymm0, (%0); vmovups %%ymm1, 32(%0); vmovups %%ymm2, 64(%0)"   \
        :                                                                                      \
        : "r"(registers), "r"(mxcsr)                                                           \
        : "xmm0", "xmm1", "xmm2", "memory");                                                   \
  }
#define RUN(name, type, width, text) run(#name " " #type " " #width, name##_##type##_##width, #type[1] == 's' ? 4 : 8);

#define EACH_TYPE(DO, name, text) \
  DO(name, ss, xmm, text) DO(name, sd, xmm, text) DO(name, ps, ymm, text) DO(name, pd, ymm, text)
#define OP(operation, first, second, to) "v" #operation "\\t \\" #second ", \\" #first ", \\" #to "\n"

#define EACH_CHAIN(DO)                                                                                            \
  EACH_TYPE(DO, powers, OP(mul, a, b, a) OP(mul, a, a, a) OP(mul, a, a, b) OP(add, b, b, c))                      \
  EACH_TYPE(DO, cancellation, OP(sub, a, b, a) OP(mul, a, a, a) OP(mul, a, c, b) OP(mul, b, c, c))                \
  EACH_TYPE(DO, quotients, OP(mul, a, a, a) OP(div, c, a, b) OP(div, b, c, b) OP(mul, b, b, a) OP(div, a, c, c))  \
  EACH_TYPE(DO, fused, OP(fmsub213, b, c, a) OP(fnmadd231, a, a, b) OP(fmadd132, a, b, c) OP(mul, c, a, a))       \
  EACH_TYPE(DO, extremes, OP(mul, a, b, a) OP(min, a, c, b) OP(mul, b, a, b) OP(max, a, b, c) OP(cmplt, c, b, a)) \
  EACH_TYPE(DO, copies, OP(add, a, b, a) "movaps %%xmm0, %%xmm2\n" OP(mul, c, c, c) OP(mul, c, c, b))             \
  EACH_TYPE(DO, after_loads,                                                                                      \
            "vmovss 4(%0), %%xmm0; vmovsd 8(%0), %%xmm1\n" OP(add, a, c, a) OP(min, b, a, c) OP(cmpneq, a, b, a)  \
                OP(mul, b, b, b))                                                                                 \
  EACH_TYPE(DO, other_lanes, OP(add, a, b, a) "vmulps %%ymm0, %%ymm0, %%ymm1; vmulpd %%ymm0, %%ymm0, %%ymm2")

EACH_CHAIN(CHAIN)

int main(void) { EACH_CHAIN(RUN) }
