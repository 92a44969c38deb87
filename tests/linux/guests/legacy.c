// INT 0x80 and the vsyscall page. Linux can be built without either, so only the emulator has to pass these.
#include <sys/time.h>

#include "check.h"

static long int80(long number, long b, long c, long d) {
  asm volatile("int $0x80" : "+a"(number) : "b"(b), "c"(c), "d"(d) : "memory");
  return number;
}

CASE(int80_has_i386s_numbers_and_ignores_upper_halves) {
  static int ends[2];
  static char text[] = "hello", copy[6];
  CHECK_EQ(int80(20, 0, 0, 0), getpid());
  CHECK_EQ(int80(42, (long)ends, 0, 0), 0);
  CHECK_EQ(int80(4, ends[1], (long)text | 1L << 40, 5), 5);
  CHECK_EQ(int80(3, ends[0], (long)copy, 5), 5);
  CHECK_EQ(strcmp(copy, text), 0);
  CHECK_EQ(int80(6, 99, 0, 0), -EBADF);
  CHECK_EQ(int80(500, 0, 0, 0), -ENOSYS);
}

CASE(int80_forks_execs_and_waits) {
  static int status, arguments[3];
  arguments[0] = arguments[1] = (long)"3";
  long child = int80(2, 0, 0, 0);
  if (child == 0) int80(1, int80(11, (long)"/proc/self/exe", (long)arguments, 0), 0, 0);
  CHECK_EQ(int80(7, child, (long)&status, 0), child);
  CHECK_EQ(status, 3 << 8);
}

CASE(int80_has_32_bit_structures) {
  static int duration[] = {0, 1000000}, seconds[2];
  static int mapping[] = {0, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0};
  CHECK_EQ(int80(162, (long)duration, 0, 0), 0);
  CHECK(int80(13, (long)seconds, 0, 0) == seconds[0] && seconds[1] == 0);
  CHECK_EQ(int80(90, (long)mapping, 0, 0) >> 32, 0);
  int file = open("/proc/self/exe", O_RDONLY);
  CHECK_EQ(int80(19, file, -1, SEEK_END) + 1, lseek(file, 0, SEEK_END));
}

CASE(the_vsyscall_page_tells_the_time) {
  struct timeval first;
  CHECK_EQ(((long (*)(void*, void*))0xffffffffff600000)(&first, NULL), 0);
  CHECK(((long (*)(void*))0xffffffffff600400)(NULL) >= first.tv_sec && first.tv_sec > 0);
  CHECK_EQ(status_of(CHILD(((void (*)(void))0xffffffffff600001)())), SIGSEGV);
}
