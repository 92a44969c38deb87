// Does what its first argument says, so that the command's tests have one guest for every way to end.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char** argv) {
  const char* act = argv[1];
  if (!strcmp(act, "echo")) {
    for (int i = 0; i < argc; i++) printf("<%s>", argv[i]);
  } else if (!strcmp(act, "cat")) {
    for (int c; (c = getchar()) != EOF;) putchar(c), fputc(c, stderr);
  } else if (!strcmp(act, "getenv")) {
    fputs(getenv(argv[2]), stdout);
  } else if (!strcmp(act, "exit")) {
    return atoi(argv[2]);
  } else if (!strcmp(act, "raise")) {
    raise(atoi(argv[2]));
  } else if (!strcmp(act, "close")) {
    return close(1) | close(2);
  } else if (!strcmp(act, "spin")) {
    for (;;) __asm__ volatile("");
  } else if (!strcmp(act, "sleep")) {
    pause();
  } else if (!strcmp(act, "flood")) {
    for (;;) puts("more");
  } else if (!strcmp(act, "hoard")) {
    for (char* volatile block;;) block = malloc(1 << 20), memset(block, 1, 1 << 20);
  } else if (!strcmp(act, "fragment")) {
    for (int i = 0; i < 60000; i++) mmap(NULL, 4096, i % 2 ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  } else if (!strcmp(act, "breed")) {
    int children = 0;
    for (pid_t child; (child = fork()) >= 0 && children < 100; children++) {
      if (child == 0) _exit(0);
    }
    printf("%d", children);
  }
  return 0;
}
