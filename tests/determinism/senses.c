// Prints all that it can sense of one subject, which is its argument.
#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

typedef unsigned long Word;

static Word nanoseconds(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000UL + time.tv_nsec;
}

static void print_file(const char* path) {
  FILE* file = fopen(path, "r");
  printf("%s: %s\n", path, file ? "" : "none");
  for (int byte; file && (byte = getc(file)) != EOF;) putchar(byte);
}

static void print_status(const char* name, const struct stat* s) {
  printf("%s: %lx:%lu mode %o links %lu owner %u:%u size %ld blocks %ld of %ld times %ld %ld.%09ld %ld\n", name,
         s->st_dev, s->st_ino, s->st_mode, (Word)s->st_nlink, s->st_uid, s->st_gid, s->st_size, s->st_blocks,
         s->st_blksize, s->st_atime, s->st_mtime, s->st_mtim.tv_nsec, s->st_ctime);
}

static void identity(char** argv) {
  char path[4096] = "";
  printf("%s %s stack %p\n", argv[0], (char*)getauxval(AT_EXECFN), (void*)path);
  if (readlink("/proc/self/exe", path, sizeof path - 1) > 0) puts(path);
  puts(getcwd(path, sizeof path));
  for (char** variable = environ; *variable; ++variable) puts(*variable);
  printf("ids %d %d %d %d %d %d\n", getpid(), getppid(), getpgrp(), getsid(0), getuid(), getgid());
  printf("umask %o nice %d descriptor %d\n", umask(0), getpriority(PRIO_PROCESS, 0), dup(1));
  printf("ignores SIGINT %d\n", signal(SIGINT, SIG_DFL) == SIG_IGN);
  struct utsname names;
  uname(&names);
  struct sysinfo system;
  sysinfo(&system);
  printf("%s %s up %ld memory %lu %lu\n", names.nodename, names.release, system.uptime, system.totalram,
         system.freeram);
  const char* files[] = {"/proc/self/limits", "/proc/self/maps", "/proc/self/stat", "/proc/self/status",
                         "/proc/self/cgroup", "/proc/meminfo",   "/proc/stat",      "/proc/sys/kernel/pid_max"};
  for (size_t i = 0; i < sizeof files / sizeof *files; ++i) print_file(files[i]);
}

static void randomness(void) {
  Word from_call, from_device;
  unsigned long long from_processor;
  if (getrandom(&from_call, 8, 0) != 8 || read(open("/dev/urandom", O_RDONLY), &from_device, 8) != 8) abort();
  __asm__ volatile("rdrand %0" : "=r"(from_processor));
  printf("%lx\n%lx\n%lx\n%llx\n", *(Word*)getauxval(AT_RANDOM), from_call, from_device, from_processor);
}

// Prints the ticks that 5 + 2 * rounds instructions take, for loops both cold and hot.
static void timestamps(void) {
  for (Word rounds = 1; rounds <= 1000000; rounds *= 1000) {
    unsigned before, after;
    __asm__ volatile("rdtsc; mov %%eax, %0; mov %2, %%rcx; nop; nop; 1: dec %%rcx; jnz 1b; rdtsc; mov %%eax, %1"
                     : "=&r"(before), "=r"(after)
                     : "r"(rounds)
                     : "rax", "rcx", "rdx", "cc");
    printf("%u\n", after - before);
  }
}

static void on_alarm(int signal) { (void)signal; }

// Prints the hours that have passed after each way of waiting for one.
static void sleeps(void) {
  const Word start = nanoseconds(CLOCK_MONOTONIC);
  int ends[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  signal(SIGALRM, on_alarm);
  for (int way = 0; way < 3; ++way) {
    if (way == 0) sleep(3600);
    if (way == 1) poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, 3600 * 1000);
    if (way == 2) alarm(3600), pause();
    printf("%lu\n", (nanoseconds(CLOCK_MONOTONIC) - start) / 3600000000000);
  }
}

static volatile Word shared;

static void* spin(void* naps) {
  for (Word i = 0; i < 600000; ++i) {
    shared = shared * 31 + i;
    if (naps && i % 50000 == 0) usleep(300);
  }
  return NULL;
}

static void schedule(void) {
  pthread_t threads[3];
  for (Word i = 0; i < 3; ++i) pthread_create(&threads[i], NULL, spin, (void*)i);
  fflush(stdout);
  const pid_t child = fork();
  spin(NULL);
  printf("%d: %lx at %lu, having used %lu\n", getpid(), shared, nanoseconds(CLOCK_REALTIME),
         nanoseconds(CLOCK_THREAD_CPUTIME_ID));
  if (child == 0) exit(0);
  wait(NULL);
  for (int i = 0; i < 3; ++i) pthread_join(threads[i], NULL);
  printf("%lx\n", shared);
}

// Reads its input while another thread runs.
static void streams(void) {
  for (int descriptor = 0; descriptor < 3; ++descriptor) {
    struct stat status;
    fstat(descriptor, &status);
    print_status("stream", &status);
    printf("terminal %d flags %o position %ld\n", isatty(descriptor), fcntl(descriptor, F_GETFL),
           lseek(descriptor, 0, SEEK_CUR));
  }
  pthread_t thread;
  pthread_create(&thread, NULL, spin, &thread);
  char bytes[10];
  for (ssize_t size = 1; size > 0; usleep(200)) {
    const int ready = poll(&(struct pollfd){0, POLLIN, 0}, 1, 1);
    size = read(0, bytes, sizeof bytes);
    printf("ready %d read %zd at %lu with %lx\n", ready, size, nanoseconds(CLOCK_MONOTONIC), shared);
  }
  pthread_join(thread, NULL);
}

static void transfer(void) {
  static char bytes[1 << 20];
  const ssize_t size = read(0, bytes, sizeof bytes);
  fcntl(1, F_SETFL, O_NONBLOCK);
  fprintf(stderr, "%zd %zd\n", size, write(1, bytes, size));
}

static void files(void) {
  for (int round = 0; round < 2; ++round) {
    const int file = open("made", O_CREAT | O_WRONLY, 0666);
    if (write(file, "text", 4) != 4 || close(file) != 0 || (round == 0 && unlink("made") != 0)) abort();
  }
  mkdir("folder", 0777);
  DIR* folder = opendir(".");
  for (struct dirent* entry; (entry = readdir(folder));) {
    struct stat status;
    if (entry->d_name[0] == '.' || lstat(entry->d_name, &status) != 0) continue;
    printf("%d %d ", entry->d_type, entry->d_ino == status.st_ino);
    print_status(entry->d_name, &status);
  }
  struct statvfs volume;
  statvfs(".", &volume);
  printf("%lu blocks of %lu are free\n", volume.f_bfree, volume.f_bsize);
}

static void prompt(void) {
  char name[100];
  while (printf("name? "), fflush(stdout), scanf("%99s", name) == 1) printf("hello %s\n", name);
}

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const char* subject = argv[i];
    if (!strcmp(subject, "identity")) identity(argv);
    if (!strcmp(subject, "randomness")) randomness();
    if (!strcmp(subject, "timestamps")) timestamps();
    if (!strcmp(subject, "sleeps")) sleeps();
    if (!strcmp(subject, "schedule")) schedule();
    if (!strcmp(subject, "streams")) streams();
    if (!strcmp(subject, "transfer")) transfer();
    if (!strcmp(subject, "files")) files();
    if (!strcmp(subject, "prompt")) prompt();
  }
}
