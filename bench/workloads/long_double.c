// The x87: a linear system and a series in 80-bit arithmetic, and its numbers as text.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { size = 96 };
static long double matrix[size][size + 1];

static long double solve(int round) {
  for (int i = 0; i < size; i++)
    for (int j = 0; j <= size; j++) matrix[i][j] = 1.0L / (i + j + 1 + round) + (i == j);
  for (int pivot = 0; pivot < size; pivot++)
    for (int i = 0; i < size; i++) {
      if (i == pivot) continue;
      const long double factor = matrix[i][pivot] / matrix[pivot][pivot];
      for (int j = pivot; j <= size; j++) matrix[i][j] -= factor * matrix[pivot][j];
    }
  return matrix[0][size] / matrix[0][0];
}

int main(void) {
  long double sum = 0;
  for (int round = 0; round < 12; round++) sum += solve(round);
  for (int i = 1; i <= 500000; i++) sum += 1 / (i * sqrtl(i));
  for (int i = 1; i <= 20000; i++) sum += logl(i) * expl(-i / 1000.0L) / 1000;
  for (int i = 1; i <= 10000; i++) {
    char text[40];
    snprintf(text, sizeof text, "%.21Lg", 1.0L / i);
    sum += strtold(text, NULL);
  }
  printf("%.9Lg\n", sum);
  return 0;
}
