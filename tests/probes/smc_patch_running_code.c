// Checks that changed code takes effect after plain stores, mprotect flips, remapping, read(), and stores into the
// running block.
#include "probe.h"

static int call(void* p) { return ((int (*)(void))p)(); }
static void emit(char* p, int value) {
  p[0] = 0xb8;  // mov $value, %eax; ret
  memcpy(p + 1, &value, 4);
  p[5] = 0xc3;
}

static long hot(void* p) {
  long sum = 0;
  for (int i = 0; i < 2000; i++) sum += call(p);
  return sum;
}

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  char *p = anon(2 * PAGE, RW | PROT_EXEC), buf[6];
  emit(p, 1);
  printf("original: %ld\n", hot(p));
  emit(p, 2);
  printf("after a plain store: %ld\n", hot(p));
  mprotect(p, PAGE, RW);
  emit(p, 3);
  mprotect(p, PAGE, PROT_READ | PROT_EXEC);
  printf("after an mprotect flip: %ld\n", hot(p));
  munmap(p, PAGE);
  mmap(p, PAGE, RW | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  emit(p, 4);
  printf("after remapping: %ld\n", hot(p));
  int fds[2];
  pipe(fds);
  emit(buf, 5);
  write(fds[1], buf, 6);
  show("read() over the code", read(fds[0], p, 6));
  printf("after read(): %ld\n", hot(p));
  // incb 1(%rip); mov $0, %eax; ret: the first instruction edits the second.
  memcpy(p + 64, "\xfe\x05\x01\0\0\0\xb8\0\0\0\0\xc3", 12);
  printf("block that edits its next instruction: %ld\n", hot(p + 64));
  emit(p + PAGE - 2, 6);
  hot(p + PAGE - 2);
  p[PAGE] = 1;
  printf("straddling instruction edited in its second page: %d\n", call(p + PAGE - 2));
  return 0;
}
