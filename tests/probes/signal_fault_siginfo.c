// Checks the signal, si_code, si_addr, trap number and saved rip that each kind of CPU exception delivers.
#include <limits.h>
#include <sys/resource.h>

#include "probe.h"

static char* volatile site;
#define AT(setup, insn)                                                 \
  asm volatile("lea 1f(%%rip), %%rax; mov %%rax, %0;" setup "; 1:" insn \
               : "=m"(site)                                             \
               : "S"(target)                                            \
               : "rax", "rcx", "rdx", "xmm0", "memory")
static char* target;
static void detail(void) {
  const char* addr = !fault_addr            ? "null"
                     : fault_addr == site   ? "instruction"
                     : fault_addr == target ? "operand"
                                            : "other";
  if (fault_sig)
    printf("  trap %lld, rip at instruction%+ld, si_addr %s\n", fault_reg[REG_TRAPNO], (char*)fault_reg[REG_RIP] - site,
           addr);
}

#define CASE(what, setup, insn) \
  do {                          \
    TRY(what, AT(setup, insn)); \
    detail();                   \
  } while (0)

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  char* p = anon(2 * PAGE, PROT_READ);
  munmap(p + PAGE, PAGE);
  target = p + PAGE + 24;
  CASE("read of unmapped memory", "nop", "mov (%%rsi), %%al");
  printf("  error code says write: %lld\n", fault_reg[REG_ERR] >> 1 & 1);
  target = p + 8;
  CASE("write to read-only memory", "nop", "movb $1, (%%rsi)");
  printf("  error code says write: %lld\n", fault_reg[REG_ERR] >> 1 & 1);
  CASE("misaligned movaps", "nop", "movaps (%%rsi), %%xmm0");
  target = (char*)0x8000000000000000;
  CASE("non-canonical address", "nop", "mov (%%rsi), %%al");
  CASE("divide by zero", "xor %%ecx, %%ecx; xor %%edx, %%edx", "div %%ecx");
  CASE("INT_MIN / -1", "mov $0x80000000, %%eax; cltd; mov $-1, %%ecx", "idiv %%ecx");
  CASE("ud2", "nop", "ud2");
  CASE("int3", "nop", "int3");
  CASE("hlt", "nop", "hlt");
  pid_t pid = fork();
  if (!pid) {
    struct rlimit none = {0, 0};
    setrlimit(RLIMIT_CORE, &none);
    signal(SIGILL, SIG_IGN);
    asm volatile("ud2");
  }
  reap("ud2 with SIGILL ignored", pid);
  return 0;
}
