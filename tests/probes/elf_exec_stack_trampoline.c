// Checks that an executable stack request is honoured, that stack trampolines can be rewritten, and that data stays
// non-executable.
#include <pthread.h>
#include <stdlib.h>

#include "probe.h"

static unsigned char in_data[] = {0xb8, 5, 0, 0, 0, 0xc3};
__attribute__((noipa)) static int apply(int (*fn)(int), int x) { return fn(x); }
__attribute__((noipa)) static int with_add(int k) {
  int add(int x) { return x + k; }
  return apply(add, 100);
}

__attribute__((noipa)) static int with_mul(int k) {
  int mul(int x) { return x * k; }
  return apply(mul, 100);
}

static int deep(int n) {
  volatile char pad[8192];
  pad[0] = 0;
  return (n ? deep(n - 1) : with_mul(9)) + pad[0];
}

static void* in_thread(void* arg) { return (void*)(long)with_add(3); }

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  long sum = 0;
  for (int i = 0; i < 200; i++) sum += i & 1 ? with_add(i) : with_mul(i);
  printf("alternating trampolines at one address: %ld\n", sum);
  printf("trampoline on newly grown stack: %d\n", deep(100));
  pthread_t t;
  void* r;
  pthread_create(&t, 0, in_thread, 0);
  pthread_join(t, &r);
  printf("trampoline on a thread stack: %ld\n", (long)r);
  TRY("call into .data", ((int (*)(void))in_data)());
  unsigned char* heap = memcpy(malloc(16), in_data, 6);
  TRY("call into the heap", ((int (*)(void))heap)());
  return 0;
}
