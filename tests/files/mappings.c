// Mapped files stay true to the file, decoded code included, and memfds obey their seals.
#include <sys/mman.h>

#include "tests/files/show.h"

static void write_function(int file, char result) { pwrite(file, (char[]){'\xb8', result, 0, 0, 0, '\xc3'}, 6, 0); }

static void code(int file) {
  write_function(file, 1);
  int (*const function)(void) = mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0);
  SHOW(function());
  write_function(file, 2);
  SHOW(function());
  volatile char* const bytes = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  bytes[1] = 3;
  SHOW(function());
}

static void shrinking(int file) {
  ftruncate(file, 8192);
  volatile char* const shared = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  volatile char* const copy = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
  shared[200] = shared[5000] = copy[5000] = 'x';
  SHOW(ftruncate(file, 100));
  SHOW(shared[200]);
  SHOW(status_of(IN_CHILD(_exit(shared[5000]))) & 0x7f);
  SHOW(status_of(IN_CHILD(_exit(copy[5000]))) & 0x7f);
  SHOW(pwrite(file, (char*)shared + 5000, 1, 0));
  SHOW(pwrite(file, "y", 1, 5001));
  SHOW(shared[5000] + shared[5001] + copy[5000]);
  SHOW(fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 10, 5000));
  SHOW(shared[5001]);
}

static void seals(void) {
  SHOW(fcntl(memfd_create("plain", 0), F_ADD_SEALS, F_SEAL_GROW));
  const int file = memfd_create("sealed", MFD_ALLOW_SEALING);
  SHOW(write(file, "abc", 3));
  void* const mapping = mmap(NULL, 3, PROT_WRITE, MAP_SHARED, file, 0);
  SHOW(fcntl(file, F_ADD_SEALS, F_SEAL_WRITE));
  munmap(mapping, 3);
  SHOW(fcntl(file, F_ADD_SEALS, F_SEAL_GROW | F_SEAL_SHRINK));
  SHOW(write(file, "d", 1));
  SHOW(ftruncate(file, 1));
  SHOW(fcntl(file, F_ADD_SEALS, F_SEAL_WRITE));
  SHOW(pwrite(file, "d", 1, 0));
  WORKS(mmap(NULL, 3, PROT_WRITE, MAP_SHARED, file, 0));
  SHOW(fcntl(file, F_GET_SEALS));
  SHOW_TEXT(pread(file, text, 100, 0));
}

int main(void) {
  code(make_file("code", ""));
  code(memfd_create("code", 0));
  shrinking(make_file("data", ""));
  shrinking(memfd_create("data", 0));
  seals();
  SHOW(open("/proc/self/exe", O_WRONLY));
}
