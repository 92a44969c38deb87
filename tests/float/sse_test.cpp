// Soft float in 16, 32 and 64 bits against the host's SSE unit, in every mode, with all exceptions masked.
#include <gtest/gtest.h>

#include <cstring>

#include "emu/float/control.hpp"
#include "emu/float/soft_float.hpp"
#include "tests/float/random_floats.hpp"

namespace rex64::emu::fp {
namespace {

// Runs instructions with a, b and c in xmm0, xmm1 and xmm2, and gives xmm0.
#define ON_CPU(instructions)                                                                   \
  [](u64 x, u64 y, u64 z, u32& csr) {                                                          \
    asm volatile("movq %0, %%xmm0; movq %2, %%xmm1; movq %3, %%xmm2; ldmxcsr %1;" instructions \
                 "; stmxcsr %1; ldmxcsr %4; movq %%xmm0, %0"                                   \
                 : "+r"(x), "+m"(csr)                                                          \
                 : "r"(y), "r"(z), "m"(mxcsr::initial)                                         \
                 : "rax", "xmm0", "xmm1", "xmm2");                                             \
    return x;                                                                                  \
  }

#define IN_SOFTWARE(expression)                                                                           \
  []([[maybe_unused]] Number a, [[maybe_unused]] Number b, [[maybe_unused]] Number c, Environment& env) { \
    return expression;                                                                                    \
  }

template <Format Operand, class Result>
void expect_same(u64 (*cpu)(u64, u64, u64, u32&), Result (*software)(Number, Number, Number, Environment&)) {
  RandomFloats random;
  for (long i = case_count(); i > 0; --i) {
    const auto a = random.next<Operand>();
    const auto b = random.next<Operand>();
    const auto c = random.next<Operand>();
    const bool daz = random.below(4) == 0;
    Environment env{.rounding = Rounding(random.below(4)), .flush_to_zero = random.below(4) == 0};
    u32 csr = mxcsr::initial | u32(env.rounding) << mxcsr::rounding_shift | (daz ? mxcsr::denormals_are_zero : 0) |
              (env.flush_to_zero ? mxcsr::flush_to_zero : 0);
    const u64 expected = cpu(a.bits, b.bits, c.bits, csr) & ~u64{0} >> (64 - 8 * sizeof(Result));
    const Result result = software(unpack(a, daz), unpack(b, daz), unpack(c, daz), env);
    u64 bits = 0;
    std::memcpy(&bits, &result, sizeof result);
    ASSERT_TRUE(bits == expected && env.raised == (csr & exception::all))
        << std::hex << "operands " << a.bits << " " << b.bits << " " << c.bits << ": the CPU gives " << expected
        << " with MXCSR " << csr << ", we give " << bits << " with flags " << int{env.raised};
  }
}

#define EXPECT_SAME(Operand, instructions, expression) \
  expect_same<Operand>(ON_CPU(instructions), +IN_SOFTWARE(expression))

TEST(Sse, Adds) {
  EXPECT_SAME(Single, "addss %%xmm1, %%xmm0", add<Single>(a, b, env));
  EXPECT_SAME(Double, "addsd %%xmm1, %%xmm0", add<Double>(a, b, env));
  EXPECT_SAME(Double, "subsd %%xmm1, %%xmm0", subtract<Double>(a, b, env));
}

TEST(Sse, Multiplies) {
  EXPECT_SAME(Single, "mulss %%xmm1, %%xmm0", multiply<Single>(a, b, env));
  EXPECT_SAME(Double, "mulsd %%xmm1, %%xmm0", multiply<Double>(a, b, env));
}

TEST(Sse, Divides) {
  EXPECT_SAME(Single, "divss %%xmm1, %%xmm0", divide<Single>(a, b, env));
  EXPECT_SAME(Double, "divsd %%xmm1, %%xmm0", divide<Double>(a, b, env));
}

TEST(Sse, TakesSquareRoots) {
  EXPECT_SAME(Single, "sqrtss %%xmm0, %%xmm0", square_root<Single>(a, env));
  EXPECT_SAME(Double, "sqrtsd %%xmm0, %%xmm0", square_root<Double>(a, env));
}

TEST(Sse, FusesMultiplicationAndAddition) {
  if (!__builtin_cpu_supports("fma")) GTEST_SKIP();
  EXPECT_SAME(Single, "vfmadd231ss %%xmm2, %%xmm1, %%xmm0", multiply_add<Single>(b, c, a, env));
  EXPECT_SAME(Double, "vfmadd213sd %%xmm2, %%xmm1, %%xmm0", multiply_add<Double>(b, a, c, env));
  EXPECT_SAME(Double, "vfnmsub132sd %%xmm2, %%xmm1, %%xmm0", multiply_add<Double>(-a, c, -b, env));
}

TEST(Sse, Compares) {
  EXPECT_SAME(Single, "cmpltss %%xmm1, %%xmm0", -i32{compare(a, b, Comparison::signalling, env) == Order::less});
  EXPECT_SAME(Double, "cmpeqsd %%xmm1, %%xmm0", -i64{compare(a, b, Comparison::quiet, env) == Order::equal});
}

TEST(Sse, ConvertsBetweenFormats) {
  EXPECT_SAME(Single, "cvtss2sd %%xmm0, %%xmm0", convert<Double>(a, env));
  EXPECT_SAME(Double, "cvtsd2ss %%xmm0, %%xmm0", convert<Single>(a, env));
}

TEST(Sse, ConvertsToHalfWithoutFlushing) {
  if (!__builtin_cpu_supports("avx2")) GTEST_SKIP();
  EXPECT_SAME(Single, "vcvtps2ph $4, %%xmm0, %%xmm0", (env.flush_to_zero = false, convert<Half>(a, env)));
}

TEST(Sse, RoundsToIntegers) {
  EXPECT_SAME(Single, "cvtss2si %%xmm0, %%rax; movq %%rax, %%xmm0", to_integer<i64>(a, env));
  EXPECT_SAME(Double, "cvtsd2si %%xmm0, %%eax; movq %%rax, %%xmm0", to_integer<i32>(a, env));
  EXPECT_SAME(Double, "cvtsd2si %%xmm0, %%rax; movq %%rax, %%xmm0", to_integer<i64>(a, env));
  EXPECT_SAME(Single, "roundss $4, %%xmm0, %%xmm0", round_to_integer<Single>(a.unflagged(), env));
  EXPECT_SAME(Double, "roundsd $4, %%xmm0, %%xmm0", round_to_integer<Double>(a.unflagged(), env));
}

}  // namespace
}  // namespace rex64::emu::fp
