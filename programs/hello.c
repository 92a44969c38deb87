// main is neither the first code to run nor the last. The C library's _start finds argc and argv on the stack, sets the
// library up, runs constructors and calls main; then it passes main's result to exit, which flushes the output.
#include <stdio.h>

__attribute__((constructor)) static void before(void) { puts("before main"); }
__attribute__((destructor)) static void after(void) { puts("after main"); }

int main(int argc, char** argv) {
  printf("Hello, %s!\n", argc > 1 ? argv[1] : "world");
  return 0;
}
