// Checks file mappings: a zero tail in the last page, SIGBUS beyond it, private copies, and shared writes reaching the
// file.
#include <sys/syscall.h>

#include "probe.h"

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  char buf[5000], c = 0;
  memset(buf, 'f', sizeof buf);
  int fd = open("mapped.tmp", O_RDWR | O_CREAT | O_TRUNC, 0600), ro = open("mapped.tmp", O_RDONLY);
  unlink("mapped.tmp");
  write(fd, buf, sizeof buf);
  volatile char *shared = mmap(0, 4 * PAGE, RW, MAP_SHARED, fd, 0), *copy = mmap(0, 4 * PAGE, RW, MAP_PRIVATE, ro, 0);
  yes("contents, then zero to the page end", all_are(shared, 5000, 'f') && all_are(shared + 5000, 2 * PAGE - 5000, 0));
  TRY("shared read past the end", shared[2 * PAGE + 7]);
  yes("si_addr is the byte read", fault_addr == shared + 2 * PAGE + 7);
  TRY("private write past the end", copy[3 * PAGE] = 1);
  copy[0] = 'p';
  shared[1] = 's';
  pread(fd, buf, 2, 0);
  printf("file starts with %.2s, private copy with %c%c\n", buf, copy[0], copy[1]);
  pwrite(fd, "w", 1, PAGE);
  printf("write() seen through the shared mapping: %c\n", shared[PAGE]);
  ftruncate(fd, 3 * PAGE);
  TRY("same byte after the file grew", shared[2 * PAGE + 7] = 'g');
  pread(fd, &c, 1, 2 * PAGE + 7);
  printf("file holds: %c\n", c ? c : '0');
  okay("writable shared mapping of a read-only descriptor", (long)mmap(0, PAGE, RW, MAP_SHARED, ro, 0));
  okay("unaligned offset", syscall(SYS_mmap, 0, PAGE, PROT_READ, MAP_SHARED, fd, 100L));
  okay("msync", msync((void*)shared, PAGE, MS_SYNC));
  return 0;
}
