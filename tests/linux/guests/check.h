// Cases that hold on Linux. Each runs in a process of its own; a program prints only what fails.
#pragma once
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PAGE 4096L
#define MILLISECOND 1000000L

static inline void fail(int line, const char* text, long value, int error) {
  dprintf(1, "line %d: %s (value %#lx, errno %d)\n", line, text, value, error);
  _exit(99);
}

#define CHECK_EQ(actual, expected)                                                           \
  do {                                                                                       \
    long value_ = (long)(actual);                                                            \
    if (value_ != (long)(expected)) fail(__LINE__, #actual " == " #expected, value_, errno); \
  } while (0)
#define CHECK(condition) CHECK_EQ(!!(condition), 1)
#define CHECK_FAILS(call, error)                                                               \
  do {                                                                                         \
    long value_ = (long)(call);                                                                \
    if (value_ != -1 || errno != error) fail(__LINE__, #call " gives " #error, value_, errno); \
  } while (0)

// Runs the statements in a new process, and gives its pid.
#define CHILD(...)       \
  ({                     \
    pid_t pid_ = fork(); \
    if (pid_ == 0) {     \
      __VA_ARGS__;       \
      _exit(0);          \
    }                    \
    pid_;                \
  })

static inline int status_of(pid_t pid) {
  int status = -1;
  while (waitpid(pid, &status, 0) < 0 && errno == EINTR) continue;
  return WIFSIGNALED(status) ? WTERMSIG(status) : status;
}

static inline pthread_t start_thread(void* (*body)(void*), void* argument) {
  pthread_t thread;
  CHECK_EQ(pthread_create(&thread, NULL, body, argument), 0);
  return thread;
}

static inline long join(pthread_t thread) {
  void* result;
  CHECK_EQ(pthread_join(thread, &result), 0);
  return (long)result;
}

static inline void handle(int number, void (*handler)(int, siginfo_t*, void*), int flags) {
  struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
  CHECK_EQ(sigaction(number, &action, NULL), 0);
}

static inline sigset_t change_mask(int how, int number) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, number);
  sigprocmask(how, &set, NULL);
  return set;
}

static inline long now(clockid_t clock) {
  struct timespec time;
  CHECK_EQ(clock_gettime(clock, &time), 0);
  return time.tv_sec * 1000 * MILLISECOND + time.tv_nsec;
}

// Waits until a thread or process has the state letter that /proc shows: 'S' for asleep, 'Z' for ended.
static inline void await_state(pid_t id, char state) {
  char path[64], text[256];
  snprintf(path, sizeof path, "/proc/%d/task/%d/stat", syscall(SYS_tgkill, getpid(), id, 0) == 0 ? getpid() : id, id);
  for (;; usleep(500)) {
    int file = open(path, O_RDONLY);
    long size = read(file, text, sizeof text - 1);
    close(file);
    CHECK(size > 0);
    text[size] = 0;
    if (strrchr(text, ')')[2] == state) return;
  }
}

static inline char* map_pages(long count, int flags) {
  char* pages = mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1, 0);
  CHECK(pages != MAP_FAILED);
  return pages;
}

static struct {
  const char* name;
  void (*body)(void);
} cases[64];
static int case_count;

#define CASE(title)                                            \
  static void title(void);                                     \
  __attribute__((constructor)) static void add_##title(void) { \
    cases[case_count].name = #title;                           \
    cases[case_count++].body = title;                          \
  }                                                            \
  static void title(void)

// A case that needs a second program runs this one with an argument: the status to exit with.
int main(int argc, char** argv) {
  if (argc > 1) return atoi(argv[1]);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  int failures = 0;
  for (int i = 0; i < case_count; i++) {
    int status = status_of(CHILD(cases[i].body()));
    if (status != 0) dprintf(1, "%s ended with %#x\n", cases[i].name, status);
    failures += status != 0;
  }
  return failures;
}
