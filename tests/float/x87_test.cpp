// Soft float in 80 bits against the host's x87, in every mode, with overflow and underflow masked or not.
#include <gtest/gtest.h>

#include <cstring>
#include <iomanip>

#include "emu/float/control.hpp"
#include "emu/float/extended.hpp"
#include "emu/float/soft_float.hpp"
#include "tests/float/random_floats.hpp"

namespace rex64::emu::fp {

std::ostream& operator<<(std::ostream& out, Extended x) {
  return out << std::hex << x.high << ":" << std::setw(16) << std::setfill('0') << x.low;
}

namespace {

struct Outcome {
  Extended value;
  u16 status;
};

// Runs an instruction with a in ST(0) and b in ST(1), and gives what replaced a.
#define ON_CPU(instruction)                                                                 \
  [](Extended x, Extended y, u16 control) {                                                 \
    Outcome outcome;                                                                        \
    u8 saved[108];                                                                          \
    asm volatile("fninit; fldt %3; fldt %2; fldcw %4;" instruction "; fnstsw %0; fnsave %1" \
                 : "=m"(outcome.status), "=m"(saved)                                        \
                 : "m"(x), "m"(y), "m"(control));                                           \
    const int pushes = std::max(0, 6 - (outcome.status >> x87::top_shift & 7));             \
    std::memcpy(static_cast<void*>(&outcome.value), saved + 28 + 10 * pushes, 10);          \
    return outcome;                                                                         \
  }

enum class Kind : u8 {
  obeys_precision_control,
  exact,
  approximate,  // Within an ulp.
};

// Counts up through the magnitudes.
i128 rank(Extended x) { return i128{x.biased_exponent()} << 63 | (x.significand() & ~integer_bit); }

bool within_an_ulp(Extended a, Extended b) {
  const i128 distance = rank(a) - rank(b);
  return a.negative() == b.negative() && distance >= -1 && distance <= 1 && !unpack(a).is_unordered();
}

void expect_same(Kind kind, Outcome (*cpu)(Extended, Extended, u16),
                 Extended (*software)(Number, Number, Environment&)) {
  if (kind == Kind::approximate && !__builtin_cpu_is("amd")) GTEST_SKIP() << "Vendors differ outside the domain";
  RandomFloats random;
  for (long i = case_count(); i > 0; --i) {
    const auto a = random.next<Extended>();
    const auto b = random.next<Extended>();
    const u64 precision = random.below(4);
    Environment env{.rounding = Rounding(random.below(4))};
    if (random.below(4) == 0) env.masked &= ~(exception::overflow | exception::underflow);
    if (kind == Kind::obeys_precision_control) env.precision = std::array<u8, 4>{24, 64, 53, 64}[precision];
    const u16 control = u16(env.masked | precision << x87::precision_shift | u64(env.rounding) << x87::rounding_shift);

    const Outcome expected = cpu(a, b, control);
    const Extended result = software(unpack(a), unpack(b), env);
    const u16 status = env.raised | (env.rounded_up ? x87::c1 : 0);
    const bool same = kind == Kind::approximate
                          ? (result == expected.value || within_an_ulp(result, expected.value)) &&
                                env.raised == (expected.status & x87::exceptions)
                          : result == expected.value && status == (expected.status & (x87::exceptions | x87::c1));
    ASSERT_TRUE(same) << a << ", " << b << " under " << control << ": the CPU gives " << expected.value
                      << " with status " << expected.status << ", we give " << result << " with " << status;
  }
}

#define EXPECT_SAME(kind, instruction, expression) \
  expect_same(Kind::kind, ON_CPU(instruction),     \
              [](Number a, [[maybe_unused]] Number b, Environment& env) { return expression; })

TEST(X87, Adds) {
  EXPECT_SAME(obeys_precision_control, "fadd %%st(1)", add<Extended>(a, b, env));
  EXPECT_SAME(obeys_precision_control, "fsub %%st(1)", subtract<Extended>(a, b, env));
}

TEST(X87, Multiplies) { EXPECT_SAME(obeys_precision_control, "fmul %%st(1)", multiply<Extended>(a, b, env)); }
TEST(X87, Divides) { EXPECT_SAME(obeys_precision_control, "fdiv %%st(1)", divide<Extended>(a, b, env)); }
TEST(X87, TakesSquareRoots) { EXPECT_SAME(obeys_precision_control, "fsqrt", square_root<Extended>(a, env)); }
TEST(X87, RoundsToIntegers) { EXPECT_SAME(exact, "frndint", round_to_integer<Extended>(a, env)); }
TEST(X87, Scales) { EXPECT_SAME(exact, "fscale", scale(a, b, env)); }

TEST(X87, ExtractsBothParts) {
  EXPECT_SAME(exact, "fxtract", extract(a, env).first);
  EXPECT_SAME(exact, "fxtract; fxch", extract(a, env).second);
}

// C1 holds the quotient's lowest bit.
Extended remainder_step(Number a, Number b, Rounding rounding, Environment& env) {
  const Remainder result = remainder(a, b, rounding, env);
  env.rounded_up = result.quotient & 1;
  return result.value;
}

TEST(X87, TakesRemainders) {
  EXPECT_SAME(exact, "fprem", remainder_step(a, b, Rounding::toward_zero, env));
  EXPECT_SAME(exact, "fprem1", remainder_step(a, b, Rounding::nearest, env));
}

TEST(X87, Exponentiates) { EXPECT_SAME(approximate, "f2xm1", f2xm1(a, env)); }
TEST(X87, TakesLogarithms) { EXPECT_SAME(approximate, "fyl2x", fyl2x(a, b, env)); }
TEST(X87, TakesLogarithmsNearOne) { EXPECT_SAME(approximate, "fyl2xp1", fyl2xp1(a, b, env)); }
TEST(X87, TakesArctangents) { EXPECT_SAME(approximate, "fpatan", fpatan(a, b, env)); }

// An angle that is too large stays as it is.
Extended of_angle(Extended (*function)(Number, Environment&), Number a, Environment& env) {
  return is_angle_too_large(a) ? convert<Extended>(a, env) : function(a, env);
}

TEST(X87, TakesSines) { EXPECT_SAME(approximate, "fsin", of_angle(fsin, a, env)); }
TEST(X87, TakesCosines) { EXPECT_SAME(approximate, "fcos", of_angle(fcos, a, env)); }
TEST(X87, TakesTangents) { EXPECT_SAME(approximate, "fptan", of_angle(fptan, a, env)); }

}  // namespace
}  // namespace rex64::emu::fp
