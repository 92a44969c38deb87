// Checks that threads spinning without syscalls all make progress, that locked instructions are atomic, and that TLS is
// per thread.
#include <pthread.h>

#include "probe.h"

enum { THREADS = 3, ROUNDS = 20000 };
static volatile int turn, guard;
static long added, swapped, guarded;
static unsigned short narrow;
static __thread long mine = 5;
static __thread char blank[300];
static void* work(void* arg) {
  int id = (long)arg;
  for (int lap = 0; lap < 4; lap++) {
    while (turn % THREADS != id) continue;
    turn++;
  }
  for (int i = 0; i < ROUNDS; i++) {
    __atomic_fetch_add(&added, 3, __ATOMIC_SEQ_CST);
    __atomic_fetch_add(&narrow, 1, __ATOMIC_SEQ_CST);
    long old = swapped;
    while (!__atomic_compare_exchange_n(&swapped, &old, old + 1, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) continue;
    while (__atomic_exchange_n(&guard, 1, __ATOMIC_ACQUIRE)) __builtin_ia32_pause();
    guarded++;
    __atomic_store_n(&guard, 0, __ATOMIC_RELEASE);
    mine += id;
  }
  return (void*)(mine + !all_are(blank, sizeof blank, 0));
}

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  mine = -1;
  memset(blank, 1, sizeof blank);
  pthread_t t[THREADS];
  for (long i = 0; i < THREADS; i++) pthread_create(&t[i], 0, work, (void*)i);
  for (int i = 0; i < THREADS; i++) {
    void* r;
    pthread_join(t[i], &r);
    printf("thread %d private total: %ld\n", i, (long)r);
  }
  printf("turns %d, lock add %ld, 16-bit add %u, cmpxchg %ld, under spinlock %ld, main TLS %ld\n", turn, added, narrow,
         swapped, guarded, mine);
  return 0;
}
