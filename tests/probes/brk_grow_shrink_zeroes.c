// Checks that the program break grows far, shrinks, comes back zeroed, and reports failure by returning the old break.
#include <sys/syscall.h>

#include "probe.h"

static char* set_break(char* p) { return (char*)syscall(SYS_brk, p); }

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  printf("raw brk calls\n");
  extern char end[];
  char *start = set_break(0), *base = (char*)(((long)start + PAGE - 1) & -PAGE);
  yes("break is above the bss", start >= end);
  yes("unaligned break is returned as asked", set_break(base + 3 * PAGE + 5) == base + 3 * PAGE + 5);
  yes("new memory is zero", all_are(base, 4 * PAGE, 0));
  memset(base, 'x', 4 * PAGE);
  yes("shrink succeeds", set_break(base + PAGE) == base + PAGE);
  TRY("read above the lowered break", *(volatile char*)(base + 2 * PAGE));
  set_break(base + 4 * PAGE);
  yes("kept page survives", all_are(base, PAGE, 'x'));
  yes("regrown pages are zero", all_are(base + PAGE, 3 * PAGE, 0));
  yes("too low a break returns the current one", set_break((char*)PAGE) == base + 4 * PAGE);
  yes("absurd break returns the current one", set_break((char*)(1L << 60)) == base + 4 * PAGE);
  yes("grows by 64 MiB", set_break(base + (64 << 20)) == base + (64 << 20));
  TRY("write the last byte", *(volatile char*)(base + (64 << 20) - 1) = 1);
  set_break(base);
  char* wall = mmap(base + 8 * PAGE, PAGE, RW, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  *wall = 'w';
  yes("will not grow over a mapping", set_break(base + 16 * PAGE) == base && *wall == 'w');
  return 0;
}
