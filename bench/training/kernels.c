// Textbook algorithms, which the training set builds with two compilers at several levels of optimisation.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { size = 4096, side = 64 };
static uint32_t seed = 1;
static double real[size], imaginary[size], matrix[side][side];
static float signal[size], filtered[size], grid[2][side][side];
static int32_t numbers[size], costs[side][side];
static int16_t samples[size];
static uint8_t bytes[size], other[size], blended[size];

static uint32_t next_random(void) {
  seed ^= seed << 13;
  seed ^= seed >> 17;
  return seed ^= seed << 5;
}

static void fill(void) {
  for (int i = 0; i < size; i++) {
    real[i] = signal[i] = (float)(next_random() % 1000) / 7.0F;
    imaginary[i] = 0;
    numbers[i] = (int32_t)(next_random() % 100000);
    bytes[i] = next_random();
    other[i] = next_random();
    samples[i] = (int16_t)next_random();
    matrix[i / side][i % side] = real[i] + (i / side == i % side ? 1e4 : 0);
    grid[0][i / side][i % side] = signal[i];
    costs[i / side][i % side] = numbers[i] % 100;
  }
}

static double fourier(void) {
  for (int half = size / 2; half >= 8; half /= 2) {
    const double step_real = cos(M_PI / half), step_imaginary = -sin(M_PI / half);
    for (int start = 0; start < size; start += 2 * half) {
      double c = 1, s = 0;
      for (int i = start; i < start + half; i++) {
        const double x = real[i] - real[i + half], y = imaginary[i] - imaginary[i + half];
        real[i] += real[i + half];
        imaginary[i] += imaginary[i + half];
        real[i + half] = x * c - y * s;
        imaginary[i + half] = x * s + y * c;
        const double turned = c * step_real - s * step_imaginary;
        s = c * step_imaginary + s * step_real;
        c = turned;
      }
    }
  }
  return real[5];
}

static double eliminate(void) {
  for (int pivot = 0; pivot < side; pivot++) {
    for (int row = pivot + 1; row < side; row++) {
      const double factor = matrix[row][pivot] / matrix[pivot][pivot];
      for (int column = pivot; column < side; column++) matrix[row][column] -= factor * matrix[pivot][column];
    }
  }
  return matrix[side - 1][side - 1];
}

static double escape_times(void) {
  int total = 0;
  for (int i = 0; i < 1500; i++) {
    const int row = i / 50;
    const double a = i % 50 / 20.0 - 2, b = row / 15.0 - 1;
    for (double x = 0, y = 0, n = 0; n < 40 && x * x + y * y < 4; n++, total++) {
      const double next = x * x - y * y + a;
      y = 2 * x * y + b;
      x = next;
    }
  }
  return total;
}

static double statistics(void) {
  double sum = 0, squares = 0, curves = 0;
  for (int i = 0; i < size; i++) sum += signal[i];
  for (int i = 0; i < size; i++) squares += (signal[i] - sum / size) * (signal[i] - sum / size);
  for (int i = 0; i < size; i += 8) curves += exp(-signal[i] / 50) * log(1 + signal[i]) + sqrt(signal[i]);
  return sqrt(squares) + curves;
}

static double filter_and_diffuse(void) {
  for (int tap = 0; tap < 16; tap++) {
    const float weight = 1.0F / (float)(tap + 3);
    for (int i = 0; i < size - 16; i++) filtered[i] += signal[i + tap] * weight;
  }
  for (int step = 0; step < 12; step++) {
    const int from = step % 2;
    for (int y = 1; y < side - 1; y++) {
      for (int x = 1; x < side - 1; x++) {
        grid[!from][y][x] = 0.3F * (grid[from][y - 1][x] + grid[from][y + 1][x]) + 0.4F * grid[from][y][x - 1];
      }
    }
  }
  return filtered[9] + grid[0][9][9];
}

static double mix_media(void) {
  int64_t total = 0;
  for (int alpha = 16; alpha < 256; alpha += 24) {
    for (int i = 0; i < size; i++) blended[i] = (bytes[i] * alpha + other[i] * (256 - alpha) + 128) >> 8;
    for (int i = 0; i < size - 2; i++) other[i] = (bytes[i] + 2 * blended[i + 1] + bytes[i + 2]) / 4;
    for (int i = 0; i < size; i++) samples[i] = (int16_t)(samples[i] / 2 + blended[i]);
    for (int i = 0; i < size; i++) total += abs(blended[i] - bytes[i]) + (samples[i] > 0);
  }
  return (double)total;
}

static double shortest_paths(void) {
  for (int via = 0; via < side; via += 4) {
    for (int from = 0; from < side; from++) {
      for (int to = 0; to < side; to++) {
        const int32_t cost = costs[from][via] + costs[via][to];
        costs[from][to] = cost < costs[from][to] ? cost : costs[from][to];
      }
    }
  }
  return costs[1][2];
}

static void merge_sort(int32_t* items, int count) {
  if (count < 2) return;
  static int32_t merged[size];
  const int half = count / 2;
  merge_sort(items, half);
  merge_sort(items + half, count - half);
  for (int i = 0, a = 0, b = half; i < count; i++) {
    merged[i] = b == count || (a < half && items[a] <= items[b]) ? items[a++] : items[b++];
  }
  memcpy(items, merged, count * sizeof *items);
}

static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

static double number_theory(void) {
  static char is_composite[4 * size];
  uint64_t total = fibonacci(17 + numbers[0] % 2);
  for (size_t n = 2; n < sizeof is_composite; n++) {
    if (is_composite[n]) continue;
    for (size_t multiple = n * n; multiple < sizeof is_composite; multiple += n) is_composite[multiple] = 1;
    total = total * n % (seed | 1);
  }
  for (uint64_t start = 1; start < 200; start++) {
    for (uint64_t n = start; n != 1; total++) n = n % 2 ? 3 * n + 1 : n / 2;
  }
  return (double)total;
}

int main(int argc, char** argv) {
  double total = 0;
  for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 1; round > 0; round--) {
    fill();
    total += fourier() + eliminate() + escape_times() + statistics() + filter_and_diffuse() + mix_media();
    total += shortest_paths() + number_theory();
    merge_sort(numbers, size);
  }
  return printf("%g %d\n", total, numbers[7]) < 0;
}
