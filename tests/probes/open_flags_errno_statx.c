// Checks open flags, the errno of bad paths, empty-path stat calls, and that statx agrees with fstat.
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>

#include "probe.h"

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  char name[300] = {0}, c;
  umask(027);
  put_file("file.tmp", "12345", 0666);
  symlink("file.tmp", "link.tmp");
  symlink("loop.tmp", "loop.tmp");
  okay("O_EXCL on an existing file", open("file.tmp", O_CREAT | O_EXCL | O_WRONLY, 0600));
  okay("O_DIRECTORY on a file", open("file.tmp", O_DIRECTORY));
  okay("trailing slash on a file", open("file.tmp/", O_RDONLY));
  okay("directory for writing", open(".", O_WRONLY));
  okay("O_NOFOLLOW on a link", open("link.tmp", O_NOFOLLOW));
  okay("link loop", open("loop.tmp", O_RDONLY));
  okay("empty path", open("", O_RDONLY));
  okay("name too long", open(memset(name, 'n', 299), O_RDONLY));
  okay("relative to a closed descriptor", openat(99, "x", O_RDONLY));
  int fd = open("link.tmp", O_WRONLY | O_APPEND | O_CLOEXEC), path = open("link.tmp", O_PATH | O_NOFOLLOW);
  okay("relative to a file", openat(fd, "x", O_RDONLY));
  printf("F_GETFL %#o, F_GETFD %d\n", fcntl(fd, F_GETFL), fcntl(fd, F_GETFD));
  lseek(fd, 0, SEEK_SET);
  write(fd, "678", 3);
  show("offset after an append", lseek(fd, 0, SEEK_CUR));
  show("read on a write-only descriptor", read(fd, &c, 1));
  show("read on O_PATH", read(path, &c, 1));
  struct stat st = {0};
  okay("empty path without AT_EMPTY_PATH", fstatat(fd, "", &st, 0));
  okay("empty path on O_PATH", fstatat(path, "", &st, AT_EMPTY_PATH));
  printf("link mode %o, size %ld\n", st.st_mode, st.st_size);
  struct timespec times[2] = {{0, UTIME_OMIT}, {1000000000, 123456789}};
  futimens(fd, times);
  fstat(fd, &st);
  struct statx sx = {0};
  okay("statx", syscall(SYS_statx, AT_FDCWD, "link.tmp", 0, STATX_BASIC_STATS, &sx));
  printf("mode %o, size %llu, links %u, mtime nanoseconds %u, same inode %d\n", sx.stx_mode, sx.stx_size, sx.stx_nlink,
         sx.stx_mtime.tv_nsec, sx.stx_ino == st.st_ino);
  okay("fstat into a bad pointer", syscall(SYS_fstat, fd, 8L));
  unlink("file.tmp");
  unlink("link.tmp");
  unlink("loop.tmp");
  return 0;
}
