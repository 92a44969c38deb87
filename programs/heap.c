// The heap is the memory between the end of .bss and the "program break", which the brk syscall moves.
// malloc is built on this. New pages hold zeroes, and take no real memory until they are touched.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { size = 1 << 20 };

int main(void) {
  setvbuf(stdout, NULL, _IONBF, 0);  // A buffer would come from malloc, which moves the break too.

  char* start = sbrk(0);
  if (brk(start + size) != 0) return 1;
  printf("the break moved up by %ld bytes\n", (char*)sbrk(0) - start);

  memset(start, 7, size);
  printf("the last byte holds %d\n", start[size - 1]);

  if (brk(start) != 0 || brk(start + size) != 0) return 1;
  printf("given back and taken again, it holds %d\n", start[size - 1]);
  return 0;
}
