// The first six integer arguments travel in rdi, rsi, rdx, rcx, r8 and r9, and the rest on the stack, above the return
// address. A struct of over 16 bytes is returned through memory: the caller passes its address as a hidden argument.
#include <stdio.h>

struct Triple {
  long first, second, third;
};

static long add_eight(long a, long b, long c, long d, long e, long f, long g, long h) {
  const long* frame = __builtin_frame_address(0);  // [0] is the caller's rbp, and [1] the return address.
  printf("on the stack: %ld and %ld\n", frame[2], frame[3]);
  return a + b + c + d + e + f + g + h;
}

struct Triple count_from(long n) { return (struct Triple){n, n + 1, n + 2}; }

// The same code, declared as the processor sees it.
struct Triple* count_from_as_compiled(struct Triple* result, long n) __asm__("count_from");

int main(void) {
  printf("the sum is %ld\n", add_eight(1, 2, 3, 4, 5, 6, 7, 8));

  struct Triple triple = count_from(10);
  printf("by value: %ld %ld %ld\n", triple.first, triple.second, triple.third);
  count_from_as_compiled(&triple, 20);
  printf("through the hidden pointer: %ld %ld %ld\n", triple.first, triple.second, triple.third);
  return 0;
}
