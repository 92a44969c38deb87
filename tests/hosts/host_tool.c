// host_tool cat | echo WORD... | env | exit DIGIT | yes | wait: a program for the host itself to run.
#ifdef __i386__

// No 32-bit C library need be installed.
static long call(long number, long a, const void* b, long c) {
  __asm__ volatile("int $0x80" : "+a"(number) : "b"(a), "c"(b), "d"(c) : "memory");
  return number;
}
static long read(int file, void* bytes, long size) { return call(3, file, bytes, size); }
static long write(int file, const void* bytes, long size) { return call(4, file, bytes, size); }
static void pause(void) { call(29, 0, 0, 0); }

int main(int argc, char** argv, char** environment);
__attribute__((used)) static void start(long* stack) {
  char** const argv = (char**)stack + 1;
  call(1, main(stack[0], argv, argv + stack[0] + 1), 0, 0);
}
__asm__(".globl _start\n_start: push %esp\ncall start");

#else
#include <unistd.h>
#endif

static int print_lines(char** lines) {
  for (; *lines; ++lines) {
    long size = 0;
    while ((*lines)[size]) ++size;
    if (write(1, *lines, size) != size || write(1, "\n", 1) != 1) return 1;
  }
  return 0;
}

static int copy(void) {
  static char bytes[4096];
  for (;;) {
    const long size = read(0, bytes, sizeof bytes);
    if (size <= 0) return size < 0;
    if (write(1, bytes, size) != size) return 1;
  }
}

static int is(const char* word, const char* name) {
  while (*name && *word == *name) ++word, ++name;
  return *word == *name;
}

int main(int argc, char** argv, char** environment) {
  const char* const command = argc > 1 ? argv[1] : "";
  if (is(command, "cat")) return copy();
  if (is(command, "echo")) return print_lines(argv + 2);
  if (is(command, "env")) return print_lines(environment);
  if (is(command, "exit")) return argv[2][0] - '0';
  while (is(command, "yes") && write(1, "y\n", 2) == 2) continue;
  while (is(command, "wait")) pause();
  return 2;
}
