// Scalar double arithmetic: bodies under gravity.
#include <math.h>
#include <stdio.h>

enum { body_count = 24, step_count = 30000 };
static double position[body_count][3], velocity[body_count][3];

int main(void) {
  for (int i = 0; i < body_count; i++)
    for (int k = 0; k < 3; k++) position[i][k] = (i * 37 + k * 101) % 53 / 5.0 + i * 0.01;
  for (int step = 0; step < step_count; step++) {
    for (int i = 0; i < body_count; i++)
      for (int j = i + 1; j < body_count; j++) {
        double d[3], r2 = 0.1;
        for (int k = 0; k < 3; k++) d[k] = position[j][k] - position[i][k], r2 += d[k] * d[k];
        double pull = 0.001 / (r2 * sqrt(r2));
        for (int k = 0; k < 3; k++) velocity[i][k] += d[k] * pull, velocity[j][k] -= d[k] * pull;
      }
    for (int i = 0; i < body_count; i++)
      for (int k = 0; k < 3; k++) position[i][k] += velocity[i][k] * 0.001;
  }
  printf("%.17g %.17g\n", position[0][0], velocity[body_count - 1][2]);
  return 0;
}
