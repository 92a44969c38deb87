// Does, in the folder that it is given, one of everything that a replay could get wrong.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d failed\n", __LINE__), _exit(1)))

enum { page = 4096, read_write = PROT_READ | PROT_WRITE, anonymous = MAP_PRIVATE | MAP_ANONYMOUS };

static volatile uint64_t mixture;
static char* guarded;

// Stirs in what the caller has met, so that any difference lasts.
static void stir(uint64_t value, int rounds) {
  for (int i = 0; i <= rounds; ++i) mixture = (mixture ^ value) * 0x9e3779b97f4a7c15 + i;
}

static void on_timer(int signal) { stir(signal, 10); }
static void on_fault(int signal) { mprotect(guarded, page, read_write), stir(signal, 10); }

static void senses(void) {
  uint64_t value = 0;
  struct timespec time;
  for (int i = 0; i < 50; ++i) {
    __asm__ volatile("rdtsc" : "=a"(value) : : "rdx");
    stir(value, 100);
    clock_gettime(CLOCK_REALTIME, &time);
    CHECK(getrandom(&value, sizeof value, 0) == sizeof value);
    stir(value + time.tv_nsec, 100);
  }
}

static void faults(void) {
  char* const pages = mmap(0, 2 * page, read_write, anonymous, -1, 0);
  guarded = pages + page;
  signal(SIGSEGV, on_fault);
  signal(SIGTRAP, on_timer);
  for (int i = 0; i < 20; ++i) {
    mprotect(guarded, page, PROT_READ);
    char* to = pages;
    size_t count = 2 * page;
    __asm__ volatile("rep stosb; int3" : "+D"(to), "+c"(count) : "a"(mixture) : "memory");
    stir(guarded[i], 200);
  }
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static char text[100000];

static void* work(void* number) {
  pthread_setname_np(pthread_self(), "worker");
  for (int i = 0; i < 30; ++i) {
    pthread_mutex_lock(&mutex);
    stir((uintptr_t)number, 5000);
    pthread_mutex_unlock(&mutex);
    stir(i, 5000);
    text[mixture % sizeof text] = 1;
    // This pauses on its way, and other threads get their turns.
    const char* from = text;
    size_t count = sizeof text;
    if (i % 10 == 0) __asm__ volatile("rep lodsb" : "+S"(from), "+c"(count) : : "rax");
  }
  return 0;
}

static void threads(void) {
  pthread_t workers[3];
  for (uintptr_t i = 0; i < 3; ++i) CHECK(pthread_create(&workers[i], 0, work, (void*)i) == 0);
  for (int i = 0; i < 3; ++i) pthread_join(workers[i], 0);
}

static void processes(char* program) {
  volatile uint64_t* const shared = mmap(0, 3 * page, read_write, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  int ends[2];
  CHECK(pipe(ends) == 0);
  const pid_t child = fork();
  for (int i = 0; i < 100; ++i) {
    uint64_t value = mixture;
    CHECK((child ? read(ends[0], &value, sizeof value) : write(ends[1], &value, sizeof value)) == sizeof value);
    stir(value + shared[i * 11], 2000);
    shared[i * 11 + 11] += mixture;
  }
  char* arguments[] = {program, 0};
  if (!child) execv(program, arguments);
  pid_t spawned;
  CHECK(posix_spawn(&spawned, program, 0, 0, arguments, environ) == 0);
  while (wait(0) > 0) continue;
}

static void files(int file) {
  CHECK(ftruncate(file, 4 * page) == 0);
  char* const shared = mmap(0, 4 * page, read_write, MAP_SHARED, file, 0);
  char* const copy = mmap(0, 4 * page, read_write, MAP_PRIVATE, file, 0);
  for (int i = 0; i < 60; ++i) {
    const int at = i * 271;
    char byte = mixture | 1;
    CHECK(pwrite(file, &byte, 1, at) == 1 && shared[at] == byte);
    shared[at + 1] = ++byte;
    CHECK(pread(file, shared + at + 2, 1, at + 1) == 1 && shared[at + 2] == byte);
    if (i % 25 == 24) ++copy[at];
    stir(copy[at + 1], 500);
    if (i == 50) CHECK(ftruncate(file, page + 9) == 0 && ftruncate(file, 4 * page) == 0);
  }
  munmap(shared, 4 * page);
  munmap(copy, 4 * page);
  close(file);
}

static void mappings(void) {
  size_t size = 8 * page;
  unsigned char* bytes = mmap(0, size, read_write | PROT_EXEC, anonymous | MAP_POPULATE, -1, 0);
  for (int i = 0; i < 20; ++i) {
    bytes[0] = 0xb8;  // mov $value, %eax; ret
    memcpy(bytes + 1, (void*)&mixture, 4);
    bytes[5] = 0xc3;
    stir(((unsigned (*)(void))bytes)(), 500);
    memset(bytes + page, (int)mixture, size - page);
    madvise(bytes + 2 * page, page, MADV_DONTNEED);
    madvise(bytes + 3 * page, page, i % 2 ? MADV_DONTFORK : MADV_DOFORK);
    madvise(bytes + 3 * page, page, MADV_DOFORK);
    bytes = mremap(bytes, size, size + page, MREMAP_MAYMOVE);
    size += page;
    CHECK(process_vm_writev(getpid(), &(struct iovec){(void*)&mixture, 8}, 1, &(struct iovec){bytes + 99, 8}, 1, 0) ==
          8);
    stir(bytes[2 * page] + bytes[size / 2] + bytes[100], 500);
    free(memset(malloc(5000 * i + 1), i, 5000 * i));
  }
}

int main(int argc, char** argv) {
  stir(argc, 1000);
  if (argc < 2) return 0;
  CHECK(chdir(argv[1]) == 0);
  signal(SIGALRM, on_timer);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 3000}, {0, 3000}}, 0);
  for (int round = 0; round < 2; ++round) {
    senses();
    faults();
    threads();
    processes(argv[0]);
    files(open("mapped", O_RDWR | O_CREAT, 0600));
    files(memfd_create("mapped", 0));
    mappings();
    FILE* const diary = fopen("diary", "a");
    fprintf(diary, "round %d\n", round);
    fclose(diary);
  }
  return 0;
}
