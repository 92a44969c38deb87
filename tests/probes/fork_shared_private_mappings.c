// Checks which memory and file state a forked child shares with its parent and which it copies.
#include <stdlib.h>

#include "probe.h"

static volatile int global = 1;

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  volatile int local = 1, *heap = malloc(4), *copy = (int*)anon(PAGE, RW);
  volatile int* shared = mmap(0, 2 * PAGE, RW, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  int fd = open("fork.tmp", O_RDWR | O_CREAT | O_TRUNC, 0600), go[2];
  unlink("fork.tmp");
  ftruncate(fd, PAGE);
  volatile int* file = mmap(0, PAGE, RW, MAP_SHARED, fd, 0);
  *heap = *copy = *shared = *file = 1;
  pipe(go);
  pid_t parent = getpid(), pid = fork();
  if (!pid) {
    char c;
    read(go[0], &c, 1);
    printf("child sees: global %d, stack %d, heap %d, private %d, shared %d, file %d\n", global, local, *heap, *copy,
           *shared, *file);
    yes("getppid is the parent", getppid() == parent);
    global = local = *heap = *copy = *shared = *file = 3;
    lseek(fd, 77, SEEK_SET);
    pid_t grandchild = fork();
    if (!grandchild) _exit(shared[1024] = 8);
    reap("grandchild", grandchild);
    munmap((void*)shared, 2 * PAGE);
    _exit(0);
  }
  global = local = *heap = *copy = *shared = *file = 2;
  write(go[1], "x", 1);
  reap("child", pid);
  printf("parent sees: global %d, stack %d, heap %d, private %d, shared %d, file %d\n", global, local, *heap, *copy,
         *shared, *file);
  printf("shared page first touched by the grandchild: %d\n", shared[1024]);
  show("file offset moved by the child", lseek(fd, 0, SEEK_CUR));
  madvise((void*)shared, PAGE, MADV_DONTNEED);
  printf("shared page after MADV_DONTNEED: %d\n", *shared);
  return 0;
}
