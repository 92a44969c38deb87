// Checks that long double has a 64-bit significand and a 15-bit exponent in arithmetic, conversions, printing and
// classification.
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "probe.h"

static void bits(const char* what, long double x) {
  struct {
    unsigned long frac;
    unsigned short exp;
  } raw;
  memcpy(&raw, &x, 10);
  printf("%s: %04x %016lx\n", what, raw.exp, raw.frac);
}

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  volatile long double one = 1, three = 3, zero = 0, big = LDBL_MAX, small = LDBL_MIN;
  bits("1/3", one / three);
  bits("1 + 2^-63", one + 0x1p-63L);
  bits("1 + 2^-64 ties to even", one + 0x1p-64L);
  bits("sqrt 3", sqrtl(three));
  bits("max / 3", big / three);
  bits("max * 3", big * three);
  bits("min / 3 is denormal", small / three);
  bits("0/0", zero / zero);
  bits("fmod(max, 1000003)", fmodl(big, 1000003));
  volatile long whole = 0x7ffffffffffffff1;
  volatile long double held = whole;
  printf("64-bit integer round trip: %lx\n", (long)held);
  printf("out of range to integer: %lx\n", (long)big);
  printf("printing: %.21Lg %.5Le\n", one / 10, strtold("1e-4000", 0));
  printf("isinf(max) %d, isinf(1/0) %d, narrowed max %g\n", !!isinf(big), !!isinf(one / zero), (double)big);
  int digits = 0;
  for (volatile long double e = 1; one + e != one; e /= 2) digits++;
  printf("significand bits found by halving: %d\n", digits);
  return 0;
}
