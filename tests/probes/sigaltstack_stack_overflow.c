// Checks that the main stack grows, that its overflow is caught on an alternate stack, and the rules of sigaltstack.
#include <pthread.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "probe.h"

static char alt[1 << 17];
static sigjmp_buf back;
static int on_alt(void* p) { return (char*)p >= alt && (char*)p < alt + sizeof alt; }
static void inspect(int sig, siginfo_t* si, void* ctx) {
  stack_t now, other = {.ss_sp = alt, .ss_size = 1 << 16};
  sigaltstack(0, &now);
  printf("  on alternate stack %d, ss_flags %d, uc_stack matches %d\n", on_alt(&now), now.ss_flags,
         ((ucontext_t*)ctx)->uc_stack.ss_sp == alt);
  if (on_alt(&now)) okay("  changing it while on it", sigaltstack(&other, 0));
}

static void overflowed(int sig, siginfo_t* si, void* ctx) { siglongjmp(back, 1 + on_alt(&sig)); }
static long recurse(long n) {
  volatile char pad[1000];
  pad[0] = 1;
  return n ? recurse(n - 1) + pad[0] : 0;
}

static void* in_thread(void* arg) {
  stack_t now;
  sigaltstack(0, &now);
  yes("a new thread has no alternate stack", now.ss_flags == SS_DISABLE);
  return 0;
}

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  struct rlimit limit;
  getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = 8 << 20;
  setrlimit(RLIMIT_STACK, &limit);
  stack_t ss = {.ss_sp = alt, .ss_size = 100};
  okay("too small", syscall(SYS_sigaltstack, &ss, 0));
  ss.ss_size = sizeof alt;
  okay("install", sigaltstack(&ss, 0));
  for (int use = 0; use < 2; use++) {
    printf("handler %s SA_ONSTACK\n", use ? "with" : "without");
    on_signal(SIGUSR1, inspect, use ? SA_ONSTACK : 0);
    raise(SIGUSR1);
  }
  printf("frames in about 6 MiB of stack: %ld\n", recurse(6000));
  on_signal(SIGSEGV, overflowed, SA_ONSTACK);
  for (volatile int round = 0; round < 2; round++) {
    int r = sigsetjmp(back, 1);
    if (!r) recurse(1L << 40);
    yes("overflow caught on the alternate stack", r == 2);
  }
  pthread_t t;
  pthread_create(&t, 0, in_thread, 0);
  pthread_join(t, 0);
  return 0;
}
