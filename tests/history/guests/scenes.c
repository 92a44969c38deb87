// Small stories about who wrote what. The first argument chooses one.
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define NAMED __attribute__((noipa))

enum { page = 4096, read_write = PROT_READ | PROT_WRITE };

// The first word is written just before the second.
volatile long pair[2] __attribute__((aligned(16)));
volatile long counter;
volatile long* volatile place;

NAMED void tick(void) { ++counter; }
NAMED void store(volatile long* to) { *to = 7; }
NAMED void done(void) { __asm__ volatile(""); }

static void idle(long rounds) {
  for (volatile long i = 0; i < rounds; ++i) continue;
}

static void count(void) {
  for (int i = 0; i < 5; ++i) tick(), idle(1000000), store(&pair[0]), store(&pair[1]);
}

// The pipe has less than is asked for.
static void receive(void) {
  static long buffer[4];
  int ends[2];
  place = buffer;
  store(&buffer[1]);
  if (pipe(ends) != 0 || write(ends[1], "\0\0\0\0\0\0\0\0", 8) != 8 || read(ends[0], buffer, 32) != 8) abort();
}

// The child looks at what the parent stored before the fork, and the parent stores again after it.
static void inherit(void) {
  place = mmap(0, page, read_write, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  store(place);
  void* const elsewhere = mmap(0, page, read_write, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  place = mremap((void*)place, page, page, MREMAP_MAYMOVE | MREMAP_FIXED, elsewhere);
  if (fork() == 0) return;
  *place = 8;
  wait(0);
  _exit(0);
}

static void share(void) {
  const int file = memfd_create("shared", 0);
  if (ftruncate(file, page) != 0) abort();
  place = mmap(0, page, read_write, MAP_SHARED, file, 0);
  *place = 1;
  if (fork() == 0) store(mmap(0, page, read_write, MAP_SHARED, file, 0)), _exit(0);
  wait(0);
}

// Waits until somebody else changes the file, and answers there.
static void listen_to(const char* path) {
  volatile char* const bytes = mmap(0, page, read_write, MAP_SHARED, open(path, O_RDWR), 0);
  while (bytes[0] == 'a') tick();
  bytes[1] = bytes[0];
}

// Dirties 4 MiB again and again, and reads much.
static void churn(void) {
  static char bytes[4 << 20];
  const int zeroes = open("/dev/zero", O_RDONLY);
  for (int round = 0; round < 12; ++round) {
    if (read(zeroes, bytes, sizeof bytes) != sizeof bytes) abort();
    memset(bytes, round, sizeof bytes);
    tick();
    idle(1000000);
  }
}

int main(int argc, char** argv) {
  if (strcmp(argv[1], "count") == 0) count();
  if (strcmp(argv[1], "receive") == 0) receive();
  if (strcmp(argv[1], "inherit") == 0) inherit();
  if (strcmp(argv[1], "share") == 0) share();
  if (strcmp(argv[1], "listen") == 0) listen_to(argv[argc - 1]);
  if (strcmp(argv[1], "churn") == 0) churn();
  for (int i = 0; i < 100 && strcmp(argv[1], "linger") == 0; ++i) tick(), idle(1000000);
  if (strcmp(argv[1], "crash") == 0) tick(), store(place);
  done();
  return (int)counter;
}
