// Stores through shared mappings of a file, mixed with the calls that have to see them. With an argument, it stores to
// that file and never ends.
#include <sys/mman.h>

#include "tests/files/show.h"

static volatile char* map(int file, int protection) { return mmap(NULL, 8192, protection, MAP_SHARED, file, 0); }

int main(int argc, char** argv) {
  if (argc > 1) {
    map(open(argv[1], O_RDWR), PROT_WRITE)[0] = 'S';
    pause();
  }
  const int file = make_file("data", "0123456789");
  volatile char* const earlier = map(open("data", O_RDONLY), PROT_READ);
  SHOW(earlier[0]);
  volatile char* const bytes = map(file, PROT_READ | PROT_WRITE);
  bytes[0] = bytes[2] = bytes[4] = 'm';
  SHOW(earlier[0]);
  SHOW(pwrite(file, "2w", 2, 2));
  SHOW_TEXT(pread(file, text, 100, 0));

  bytes[1] = bytes[8] = bytes[20] = 't';
  SHOW(ftruncate(file, 6));
  SHOW(ftruncate(file, 9));
  SHOW(bytes[8]);
  SHOW(status_of(IN_CHILD(bytes[5] = 'c'; _exit(0))));
  munmap((void*)bytes, 8192);
  munmap((void*)earlier, 8192);
  SHOW_TEXT(read(open("data", O_RDONLY), text, 6));
  SHOW(lseek(file, 0, SEEK_END));
}
