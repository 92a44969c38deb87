// No code gives these variables their first values. The linker wrote them into the file, and the loader maps the file.
// Zeroes are not even stored: .bss is just a size, which the loader fills with fresh pages.
#include <stdio.h>

const char greeting[] = "constant";  // .rodata
int answer = 42;                     // .data
char b[] = "abcdef";                 // .data
char* p = b + 3;                     // .data: the linker knows where b will be, and does the addition.
int zeroes[100000];                  // .bss

extern char edata[], end[];  // The linker's marks for the ends of .data and of .bss.
extern char __executable_start[], __data_start[];

static const char* section_of(const void* variable) {
  const char* address = variable;
  if (address < __executable_start || address >= end) return "elsewhere";
  return address < __data_start ? ".rodata" : address < edata ? ".data" : ".bss";
}

int main(void) {
  printf("greeting is \"%s\", in %s\n", greeting, section_of(greeting));
  printf("answer is %d, in %s\n", answer, section_of(&answer));
  printf("p points to \"%s\", from %s\n", p, section_of(&p));
  printf("zeroes[99999] is %d, in %s\n", zeroes[99999], section_of(zeroes));
  return 0;
}
