// Checks a raw clone3 thread with its own stack, TLS and tid words, and robust mutexes whose owner thread dies.
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>

#include "probe.h"

static pthread_mutex_t lock;
static void* die_holding(void* arg) { return (void*)(long)pthread_mutex_lock(&lock); }
static void result(const char* what, int e) { printf("%s: %s\n", what, e ? strerrorname_np(e) : "ok"); }
static void orphan_lock(void) {
  pthread_t t;
  pthread_create(&t, 0, die_holding, 0);
  pthread_join(t, 0);
}

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  static char stack[16384] __attribute__((aligned(16)));
  static long tls[2] = {0, 4242};
  static volatile long seen[2];
  static volatile int parent_tid, child_tid = -1;
  // flags, pidfd, child_tid, parent_tid, exit_signal, stack, stack_size, tls
  long args[8] = {CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM | CLONE_SETTLS |
                      CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID,
                  0,
                  (long)&child_tid,
                  (long)&parent_tid,
                  0,
                  (long)stack,
                  sizeof stack,
                  (long)tls};
  okay("clone3 with a short structure", syscall(SYS_clone3, args, 8));
  long tid = SYS_clone3;
  asm volatile(
      "syscall; test %%rax, %%rax; jnz 1f; mov %%rsp, (%%rdx); mov %%fs:8, %%rax; mov %%rax, 8(%%rdx);"
      "xor %%edi, %%edi; mov $60, %%eax; syscall; 1:"
      : "+a"(tid)
      : "D"(args), "S"(sizeof args), "d"(seen)
      : "rcx", "r11", "memory");
  result("clone3 thread", tid < 0 ? -tid : 0);
  while (tid > 0 && child_tid) syscall(SYS_futex, &child_tid, FUTEX_WAIT, -1, 0);
  yes("tid stored for the parent", parent_tid == tid);
  yes("started at the top of its stack", seen[0] == (long)stack + sizeof stack);
  printf("value read through its TLS: %ld\n", seen[1]);
  pthread_mutexattr_t attr;
  pthread_mutexattr_init(&attr);
  pthread_mutexattr_setrobust(&attr, PTHREAD_MUTEX_ROBUST);
  result("robust mutex", pthread_mutex_init(&lock, &attr));
  orphan_lock();
  result("lock after the owner died", pthread_mutex_trylock(&lock));
  result("mark consistent", pthread_mutex_consistent(&lock));
  if (pthread_mutex_unlock(&lock)) return 1;
  orphan_lock();
  result("lock after a second death", pthread_mutex_lock(&lock));
  pthread_mutex_unlock(&lock);
  result("lock when never repaired", pthread_mutex_lock(&lock));
  return 0;
}
