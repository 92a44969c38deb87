// Checks both getdents record layouts with a small buffer, directory seeking, and removing entries while listing.
#include <dirent.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "probe.h"

static void list(const char* what, int fd, int nr) {
  char buf[128] __attribute__((aligned(8)));
  int types[16] = {0}, names = 0, aligned = 1;
  long n;
  lseek(fd, 0, SEEK_SET);
  while ((n = syscall(nr, fd, buf, sizeof buf)) > 0)
    for (char* r = buf; r < buf + n; r += *(unsigned short*)(r + 16)) {
      int len = *(unsigned short*)(r + 16), wide = nr == SYS_getdents64;
      aligned &= len % 8 == 0;
      types[r[wide ? 18 : len - 1] & 15]++;
      names += strlen(r + 18 + wide);
    }
  printf("%s: files %d, dirs %d, links %d, name bytes %d, aligned %d, end %ld\n", what, types[DT_REG], types[DT_DIR],
         types[DT_LNK], names, aligned, n);
}

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  char name[300];
  mkdir("listing.tmp", 0700);
  int fd = open("listing.tmp", O_RDONLY | O_DIRECTORY);
  for (int i = 0; i < 150; i++) {
    sprintf(name, "f%0*d", 1 + i % 40, i);
    close(openat(fd, name, O_CREAT | O_WRONLY, 0600));
  }
  mkdirat(fd, "sub", 0700);
  symlinkat("nowhere", fd, "link");
  list("getdents64", fd, SYS_getdents64);
  list("getdents", fd, SYS_getdents);
  lseek(fd, 0, SEEK_SET);
  show("buffer too small for one entry", syscall(SYS_getdents64, fd, name, 8));
  show("read on a directory", read(fd, name, 8));
  DIR* d = opendir("listing.tmp");
  for (int i = 0; i < 60; i++) readdir(d);
  long mark = telldir(d);
  strcpy(name, readdir(d)->d_name);
  while (readdir(d)) continue;
  seekdir(d, mark);
  struct dirent* e = readdir(d);
  yes("seekdir returns to the same entry", e && !strcmp(name, e->d_name));
  show("rmdir when not empty", rmdir("listing.tmp"));
  rewinddir(d);
  int removed = 0;
  while ((e = readdir(d)))
    if (e->d_name[0] != '.') removed += !unlinkat(fd, e->d_name, e->d_type == DT_DIR ? AT_REMOVEDIR : 0);
  show("removed while listing", removed);
  show("rmdir", rmdir("listing.tmp"));
  return 0;
}
