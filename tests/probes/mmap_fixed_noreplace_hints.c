// Checks address hints, MAP_FIXED, MAP_FIXED_NOREPLACE, MAP_32BIT and the argument errors of mmap.
#include "probe.h"

static char* map(void* at, size_t len, int flags) {
  return mmap(at, len, RW, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
}

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  char *want = (char*)0x2300000000, *p = map(want, 4 * PAGE, 0);
  yes("free hint is honoured", p == want);
  memset(p, 'p', 4 * PAGE);
  char* other = map(p, PAGE, 0);
  yes("busy hint goes elsewhere", other != p && *p == 'p');
  if (other != p) munmap(other, PAGE);
  okay("NOREPLACE on a mapping", (long)map(p, PAGE, MAP_FIXED_NOREPLACE));
  okay("NOREPLACE overlapping the start", (long)map(p - PAGE, 2 * PAGE, MAP_FIXED_NOREPLACE));
  yes("NOREPLACE right behind it", map(p + 4 * PAGE, PAGE, MAP_FIXED_NOREPLACE) == p + 4 * PAGE);
  yes("FIXED replaces one page only", map(p + PAGE, 1, MAP_FIXED) == p + PAGE && all_are(p, PAGE, 'p') &&
                                          all_are(p + PAGE, PAGE, 0) && all_are(p + 2 * PAGE, 2 * PAGE, 'p'));
  yes("MAP_32BIT stays below 2 GiB", (unsigned long)map(0, 1 << 20, MAP_32BIT) < 1UL << 31);
  yes("MAP_32BIT honours a hint", map((void*)0x6a000000, PAGE, MAP_32BIT) == (char*)0x6a000000);
  yes("default addresses fit 47 bits", (unsigned long)map(0, PAGE, 0) < 1UL << 47);
  okay("zero length", (long)map(0, 0, 0));
  okay("unaligned FIXED", (long)map(p + 1, PAGE, MAP_FIXED));
  okay("length beyond the address space", (long)map(0, 1UL << 62, 0));
  okay("neither shared nor private", (long)mmap(0, PAGE, RW, MAP_ANONYMOUS, -1, 0));
  okay("closed descriptor", (long)mmap(0, PAGE, RW, MAP_PRIVATE, 99, 0));
  okay("munmap of a hole", munmap(p + 64 * PAGE, PAGE));
  okay("munmap unaligned", munmap(p + 1, PAGE));
  return 0;
}
