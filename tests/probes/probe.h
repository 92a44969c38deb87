// What the probes share. Each prints one line per observation, in words that are the same on every run.
#pragma once
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define PAGE 4096L
#define RW (PROT_READ | PROT_WRITE)

static inline void yes(const char* what, int ok) { printf("%s: %s\n", what, ok ? "yes" : "no"); }

// Prints "ok", or the name of errno when the call returned -1.
static inline void okay(const char* what, long result) {
  printf("%s: %s\n", what, result == -1 ? strerrorname_np(errno) : "ok");
}

// Prints a call's result, or the name of errno when it returned -1.
static inline void show(const char* what, long result) {
  if (result == -1) {
    okay(what, result);
  } else {
    printf("%s: %ld\n", what, result);
  }
}

// Waits for a child and prints how it ended.
static inline void reap(const char* what, pid_t pid) {
  int status;
  if (waitpid(pid, &status, 0) != pid) {
    printf("%s: wait failed\n", what);
  } else if (WIFEXITED(status)) {
    printf("%s: exit %d\n", what, WEXITSTATUS(status));
  } else {
    printf("%s: killed by SIG%s\n", what, sigabbrev_np(WTERMSIG(status)));
  }
}

static inline int all_are(const volatile char* bytes, size_t size, char value) {
  while (size--) {
    if (*bytes++ != value) return 0;
  }
  return 1;
}

static inline char* anon(size_t size, int protection) {
  return mmap(0, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static inline void put_file(const char* name, const char* text, int mode) {
  unlink(name);
  int file = open(name, O_WRONLY | O_CREAT, mode);
  write(file, text, strlen(text));
  close(file);
}

static inline void on_signal(int signal, void (*handler)(int, siginfo_t*, void*), int flags) {
  struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
  sigaction(signal, &action, 0);
}

// The last fault that TRY caught.
static sigjmp_buf escape;
static volatile int fault_sig, fault_code;
static char* volatile fault_addr;
static volatile greg_t fault_reg[NGREG];

static inline void caught(int signal, siginfo_t* info, void* context) {
  fault_sig = signal;
  fault_code = info->si_code;
  fault_addr = info->si_addr;
  for (int i = 0; i < NGREG; i++) fault_reg[i] = ((ucontext_t*)context)->uc_mcontext.gregs[i];
  siglongjmp(escape, 1);
}

static inline void arm(void) {
  static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
  for (int i = 0; i < 5; i++) on_signal(signals[i], caught, SA_ONSTACK);
  fault_sig = 0;
}

static inline void tell(const char* what) {
  if (fault_sig) {
    printf("%s: SIG%s code %d\n", what, sigabbrev_np(fault_sig), fault_code);
  } else {
    printf("%s: no fault\n", what);
  }
}

// Runs a statement and prints the fault it raised, if any.
#define TRY(what, ...)           \
  do {                           \
    arm();                       \
    if (!sigsetjmp(escape, 1)) { \
      __VA_ARGS__;               \
    }                            \
    tell(what);                  \
  } while (0)
