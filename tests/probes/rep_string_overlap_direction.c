// Checks repeated string instructions with overlap, the direction flag, zero counts, early stops, and 32-bit
// addressing.
#include "probe.h"

static char* text;
// Runs an instruction on a fresh buffer and prints the buffer, the registers as offsets, and the carry and zero flags.
#define RUN(what, insn, from, to, count, value)                                                        \
  do {                                                                                                 \
    strcpy(text, "abcdefghijklmnopqrstuvwxabcdefgZijklmnop");                                          \
    char *si = text + from, *di = text + to, cf, zf;                                                   \
    long cx = count, ax = value;                                                                       \
    asm volatile("cmp %%eax, %%eax;" insn "; cld; setc %4; setz %5"                                    \
                 : "+S"(si), "+D"(di), "+c"(cx), "+a"(ax), "=q"(cf), "=q"(zf)                          \
                 :                                                                                     \
                 : "memory");                                                                          \
    printf("%s: %s si %ld di %ld cx %ld CF %d ZF %d\n", what, text, si - text, di - text, cx, cf, zf); \
  } while (0)

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  char* low = mmap((void*)0x70000000, 256 * PAGE, RW, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  text = low + PAGE - 20;
  RUN("movsb onto itself + 1", "rep movsb", 0, 1, 36, 0);
  RUN("movsb onto itself - 2", "rep movsb", 2, 0, 30, 0);
  RUN("movsq onto itself + 3", "rep movsq", 0, 3, 4, 0);
  RUN("movsb backwards", "std; rep movsb", 29, 33, 20, 0);
  RUN("movsw backwards, overlapping", "std; rep movsw", 30, 28, 6, 0);
  RUN("stosl backwards", "std; rep stosl", 0, 24, 3, 0x34333231);
  RUN("zero count", "repe cmpsb", 0, 1, 0, 0);
  RUN("cmpsb stops at a difference", "repe cmpsb", 24, 0, 16, 0);
  RUN("scasb finds a byte", "repne scasb", 0, 0, -1, 'q');
  RUN("scasb runs out", "repne scasb", 0, 0, 5, 'z');
  RUN("32-bit count ignores the high half", "addr32 rep stosb; mov %%ecx, %%ecx", 0, 4, 0x500000003, '#');
  memcpy(low, "12345", 5);
  char *si = low, *di = low + 5;
  long cx = 1000000;
  asm volatile("rep movsb" : "+S"(si), "+D"(di), "+c"(cx) : : "memory");
  printf("pattern a million bytes on: %.10s\n", low + 999995);
  return 0;
}
