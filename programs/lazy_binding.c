// A call into a shared library jumps through a slot of the global offset table (GOT). At first the slot leads back into
// the program's own PLT, and from there to the dynamic linker, which finds the function and overwrites the slot.
#include <stdio.h>
#include <unistd.h>

extern char __executable_start[], etext[];

// The dynamic linker keeps the first three slots for itself. The next two are for printf and getppid.
enum { reserved_slots = 3, function_slots = 2 };

static void count_bound_slots(const char* when) {
  char** got;
  __asm__("lea _GLOBAL_OFFSET_TABLE_(%%rip), %0" : "=r"(got));
  int bound = 0;
  for (int i = reserved_slots; i < reserved_slots + function_slots; i++) {
    bound += got[i] < __executable_start || got[i] >= etext;
  }
  printf("%s: %d of %d slots lead into the C library\n", when, bound, function_slots);
}

int main(void) {
  count_bound_slots("at first");
  count_bound_slots("after calling printf");
  getppid();
  count_bound_slots("after calling getppid");
  return 0;
}
