// Permissions belong to pages, and the processor checks them on every access. A string literal lies in .rodata, whose
// pages cannot be written, so the second store faults and Linux kills the program with SIGSEGV.
#include <stdio.h>

int main(void) {
  char copy[] = "a copy on the stack";
  char* literal = "the literal itself";

  copy[0] = 'A';
  puts(copy);
  fflush(stdout);  // A program that is killed never flushes its buffers.

  literal[0] = 'T';
  puts(literal);
  return 0;
}
