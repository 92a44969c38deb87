// Checks that mremap grows in place, moves when blocked, shrinks, keeps contents, and returns the right errors.
#include <stdlib.h>

#include "probe.h"

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  char* p = anon(8 * PAGE, RW);
  munmap(p + 2 * PAGE, 2 * PAGE);
  mprotect(p + 4 * PAGE, 4 * PAGE, PROT_READ);
  memset(p, 'a', 2 * PAGE);
  yes("grows in place into a hole", mremap(p, 2 * PAGE, 4 * PAGE, 0) == p);
  okay("blocked without MAYMOVE", (long)mremap(p, 4 * PAGE, 6 * PAGE, 0));
  char* q = mremap(p, 4 * PAGE, 300 * PAGE, MREMAP_MAYMOVE);
  okay("blocked with MAYMOVE", (long)q);
  if (q == MAP_FAILED) return 1;
  yes("moved", q != p);
  yes("contents kept and the rest zero", all_are(q, 2 * PAGE, 'a') && all_are(q + 2 * PAGE, 298 * PAGE, 0));
  TRY("old address", *(volatile char*)p);
  TRY("neighbour", *(volatile char*)(p + 4 * PAGE));
  yes("shrinks in place", mremap(q, 300 * PAGE, PAGE + 1, 0) == q);
  TRY("last kept byte", *(volatile char*)(q + 2 * PAGE - 1));
  TRY("first dropped byte", *(volatile char*)(q + 2 * PAGE));
  okay("unmapped source", (long)mremap(q + 10 * PAGE, PAGE, 2 * PAGE, MREMAP_MAYMOVE));
  okay("unaligned source", (long)mremap(q + 1, PAGE, PAGE, 0));
  okay("zero new size", (long)mremap(q, PAGE, 0, 0));
  char* v = 0;
  int kept = 1;
  for (int bits = 17; bits <= 26; bits++) {
    v = realloc(v, 1L << bits);
    v[(1L << bits) - 1] = bits;
    for (int b = 17; b <= bits; b++) kept &= v[(1L << b) - 1] == b;
  }
  yes("realloc up to 64 MiB keeps its marks", kept);
  return 0;
}
