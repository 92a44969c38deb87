// A weak definition is a default: the linker drops it when another file, here strong_symbols.c, has a strong one.
// A weak reference that nobody defines is not an error; its address is null.
#include <stdio.h>

__attribute__((weak)) const char* replaced(void) { return "weak"; }
__attribute__((weak)) const char* kept(void) { return "weak"; }
__attribute__((weak)) const char* missing(void);

int main(void) {
  printf("replaced() is the %s one\n", replaced());
  printf("kept() is the %s one\n", kept());
  printf("missing is %s\n", missing ? "defined" : "null");
  return 0;
}
