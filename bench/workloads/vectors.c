// Loops that the compiler vectorises: a float matrix product and an 8-bit image blur.
#include <stdint.h>
#include <stdio.h>

enum { size = 256, width = 1024, height = 512 };
static float a[size][size], b[size][size], c[size][size];
static uint8_t image[2][height][width];

int main(void) {
  for (int i = 0; i < size; i++)
    for (int j = 0; j < size; j++) a[i][j] = (i * j % 17) * 0.13f, b[i][j] = (i + j) % 11 * 0.7f - 3;
  for (int round = 0; round < 12; round++)
    for (int i = 0; i < size; i++)
      for (int k = 0; k < size; k++)
        for (int j = 0; j < size; j++) c[i][j] += a[i][k] * b[k][j];

  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) image[0][y][x] = x * y >> 3;
  for (int round = 0; round < 300; round++) {
    uint8_t (*restrict in)[width] = image[round & 1], (*restrict out)[width] = image[!(round & 1)];
    for (int y = 1; y < height - 1; y++)
      for (int x = 1; x < width - 1; x++)
        out[y][x] = (in[y - 1][x] + in[y + 1][x] + in[y][x - 1] + in[y][x + 1] + 4 * in[y][x] + 4) >> 3;
  }
  printf("%.9g %d\n", c[18][99], image[0][200][300]);
  return 0;
}
