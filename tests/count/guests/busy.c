// Ordinary compiled code, with the C library, between markers if it is given an argument.
#include <rex64/markers.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static __thread char texts[200][16];

static int compare(const void* a, const void* b) { return strcmp(a, b); }

__attribute__((noipa)) void work(void) {
  for (unsigned i = 0; i < 200; ++i) snprintf(texts[i], sizeof texts[i], "%.3f", i * 7919 % 1000 / 7.0);
  qsort(texts, 200, sizeof texts[0], compare);
}

int main(int argc, char** argv) {
  (void)argv;
  if (argc > 1) REX64_COUNT_START();
  work();
  REX64_COUNT_STOP();
  return puts(texts[0]) < 0;
}
