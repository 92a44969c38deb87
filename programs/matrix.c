// Both functions run the same instructions on the same numbers. One walks through memory in order and uses all of each
// cache line; the other leaps a whole row at each step, and comes back to a line only after it has been evicted.
#include <stdio.h>

enum { size = 64 };

_Alignas(64) int matrix[size][size];

__attribute__((noinline)) int sum_by_rows(void) {
  int sum = 0;
  for (int row = 0; row < size; row++) {
    for (int column = 0; column < size; column++) sum += matrix[row][column];
  }
  return sum;
}

__attribute__((noinline)) int sum_by_columns(void) {
  int sum = 0;
  for (int column = 0; column < size; column++) {
    for (int row = 0; row < size; row++) sum += matrix[row][column];
  }
  return sum;
}

int main(void) {
  for (int i = 0; i < size; i++) matrix[i][i] = i;
  printf("%d by rows\n", sum_by_rows());
  printf("%d by columns\n", sum_by_columns());
  return 0;
}
