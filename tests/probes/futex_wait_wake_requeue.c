// Checks futex errors, timeouts, wake counts, requeueing, bitsets and FUTEX_WAKE_OP.
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <time.h>

#include "probe.h"

static int a, b, c;
static long futex(void* p, int op, int val, long arg, void* p2, int val3) {
  return syscall(SYS_futex, p, op | FUTEX_PRIVATE_FLAG, val, arg, p2, val3);
}
static void* waiter(void* bits) { return (void*)futex(&a, FUTEX_WAIT_BITSET, 0, 0, 0, (long)bits); }

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  struct timespec brief = {0, 2000000}, bad = {0, 1000000000}, past = {1, 0};
  show("wait on a changed value", futex(&a, FUTEX_WAIT, 1, 0, 0, 0));
  show("relative timeout", futex(&a, FUTEX_WAIT, 0, (long)&brief, 0, 0));
  show("absolute timeout in the past", futex(&a, FUTEX_WAIT_BITSET | FUTEX_CLOCK_REALTIME, 0, (long)&past, 0, -1));
  show("bad nanoseconds", futex(&a, FUTEX_WAIT, 0, (long)&bad, 0, 0));
  show("unaligned word", futex((char*)&a + 1, FUTEX_WAKE, 1, 0, 0, 0));
  show("unmapped word", futex((void*)8, FUTEX_WAIT, 0, 0, 0, 0));
  show("empty bitset", futex(&a, FUTEX_WAKE_BITSET, 1, 0, 0, 0));
  show("wake with nobody waiting", futex(&a, FUTEX_WAKE, 1, 0, 0, 0));
  show("requeue with a stale value", futex(&a, FUTEX_CMP_REQUEUE, 0, 9, &b, 1));
  pthread_t t[4];
  for (long i = 0; i < 4; i++) pthread_create(&t[i], 0, waiter, (void*)(1L << i));
  long moved = 0;
  while (moved < 4) {
    long r = futex(&a, FUTEX_CMP_REQUEUE, 0, 9, &b, 0);
    if (r < 0) return show("requeue", r), 1;
    moved += r;
    usleep(1000);
  }
  show("waiters requeued", moved);
  show("left on the first word", futex(&a, FUTEX_WAKE, 9, 0, 0, 0));
  show("wake bits 0 and 2", futex(&b, FUTEX_WAKE_BITSET, 9, 0, 0, 5));
  show("wake one", futex(&b, FUTEX_WAKE, 1, 0, 0, 0));
  c = 10;
  show("wake-op", futex(&b, FUTEX_WAKE_OP, 9, 9, &c, FUTEX_OP(FUTEX_OP_ADD, 5, FUTEX_OP_CMP_EQ, 10)));
  show("word after wake-op", c);
  for (int i = 0; i < 4; i++) pthread_join(t[i], 0);
  return 0;
}
