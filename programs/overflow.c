// A local array lies below its function's return address, and nothing checks that a copy fits. Given a long name, the
// loop runs on over the saved rbp and the return address. All goes well until greet returns.
#include <stdio.h>

static void copy(char* to, const char* from) {
  while ((*to++ = *from++) != '\0') {
  }
}

static void greet(const char* name) {
  char buffer[16];
  copy(buffer, name);
  printf("Hello, %s!\n", buffer);
}

int main(int argc, char** argv) {
  greet(argc > 1 ? argv[1] : "world");
  return 0;
}
