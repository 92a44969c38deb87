// Checks FS and GS bases through arch_prctl and how segment prefixes combine with offsets, lea, string instructions and
// calls.
#include <sys/syscall.h>

#include "probe.h"

enum { SET_GS = 0x1001, GET_FS = 0x1003, GET_GS = 0x1004 };
static long table[8] = {10, 11, 12, 13, 14, 15, 16, 17};
static long answer(void) { return 42; }
#define VALUE(what, code)                                                  \
  do {                                                                     \
    long r;                                                                \
    asm volatile(code : "=a"(r) : : "rcx", "rdx", "rsi", "rdi", "memory"); \
    printf("%s: %ld\n", what, r);                                          \
  } while (0)

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  long base = 0, self;
  asm("mov %%fs:0, %0" : "=r"(self));
  syscall(SYS_arch_prctl, GET_FS, &base);
  yes("FS base is the thread pointer", base == self);
  okay("set GS", syscall(SYS_arch_prctl, SET_GS, table + 4));
  syscall(SYS_arch_prctl, GET_GS, &base);
  yes("GS base reads back", base == (long)(table + 4));
  okay("unknown request", syscall(SYS_arch_prctl, 0x7777, 0));
  VALUE("absolute offset", "mov %%gs:8, %%rax");
  VALUE("negative offset", "mov $-16, %%rcx; mov %%gs:(%%rcx), %%rax");
  VALUE("scaled index", "mov $3, %%ecx; mov %%gs:-8(,%%rcx,8), %%rax");
  VALUE("64-bit offset form", "movabs %%gs:24, %%rax");
  VALUE("32-bit address wraps before the base is added", "mov $-8, %%ecx; mov %%gs:16(%%ecx), %%rax");
  VALUE("lea ignores the segment", "mov $5, %%ecx; .byte 0x65; lea 1(%%rcx), %%rax");
  VALUE("lods takes the override", "xor %%esi, %%esi; lods %%gs:(%%rsi), %%rax");
  VALUE("xlat takes the override",
        "xchg %%rbx, %%rdx; xor %%ebx, %%ebx; mov $16, %%eax; xlat %%gs:(%%rbx); xchg %%rbx, %%rdx");
  VALUE("locked add", "mov $100, %%eax; lock xadd %%rax, %%gs:-32; mov %%gs:-32, %%rax");
  VALUE("long nop with prefixes", "mov $1, %%eax; .byte 0x66, 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0");
  table[7] = (long)answer;
  VALUE("indirect call", "sub $128, %%rsp; call *%%gs:24; add $128, %%rsp");
  VALUE("cs selector", "xor %%eax, %%eax; mov %%cs, %%ax");
  VALUE("ss selector", "xor %%eax, %%eax; mov %%ss, %%ax");
  return 0;
}
