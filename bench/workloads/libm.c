// The C library's elementary functions, in double and single precision.
#include <math.h>
#include <stdio.h>

int main(void) {
  double sum = 0;
  for (int i = 1; i <= 600000; i++) {
    const double x = i * 1e-5;
    sum += sin(x) * cos(3 * x) + exp(-x) + log(x + 1) + pow(x, 1.7) / 50 + atan2(x, 2) + tanh(x - 3) + cbrt(x);
    sum += sinf((float)x) + expf((float)-x) + logf((float)x + 1);
  }
  printf("%.7g\n", sum);
  return 0;
}
