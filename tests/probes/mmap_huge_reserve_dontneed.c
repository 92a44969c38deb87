// Checks that a 1 TiB PROT_NONE reservation is cheap, can be committed piecewise, and that MADV_DONTNEED zeroes exactly
// its range.
#include "probe.h"

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  size_t size = 1L << 40, step = size / 64;
  char* p = mmap(0, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  okay("reserve 1 TiB", (long)p);
  if (p == MAP_FAILED) return 1;
  TRY("read reserved memory", *(volatile char*)(p + size / 2));
  long sum = 0;
  for (int i = 0; i < 64; i++) {
    mprotect(p + i * step, 4 * PAGE, RW);
    memset(p + i * step, i + 1, 4 * PAGE);
  }
  for (int i = 0; i < 64; i++) sum += p[i * step + 4 * PAGE - 1];
  printf("sum over 64 committed islands: %ld\n", sum);
  TRY("just past an island", *(volatile char*)(p + step + 4 * PAGE));
  okay("DONTNEED two middle pages", madvise(p + PAGE, PAGE + 1, MADV_DONTNEED));
  yes("they read as zero", all_are(p + PAGE, 2 * PAGE, 0));
  yes("their neighbours are kept", all_are(p, PAGE, 1) && all_are(p + 3 * PAGE, PAGE, 1));
  mprotect(p + step, 4 * PAGE, PROT_NONE);
  mprotect(p + step, 4 * PAGE, PROT_READ);
  yes("PROT_NONE alone keeps contents", all_are(p + step, 4 * PAGE, 2));
  okay("DONTNEED everything", madvise(p, size, MADV_DONTNEED));
  yes("a far island is zero", all_are(p + 63 * step, 4 * PAGE, 0));
  okay("DONTNEED unaligned", madvise(p + 1, PAGE, MADV_DONTNEED));
  okay("unknown advice", madvise(p, PAGE, 9999));
  okay("release", munmap(p, size));
  okay("DONTNEED on unmapped memory", madvise(p, PAGE, MADV_DONTNEED));
  return 0;
}
