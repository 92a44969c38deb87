// Checks loads, stores, instruction fetches and syscall buffers that straddle a page boundary, with and without a fault
// on the second page.
#include "probe.h"

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  char *p = anon(2 * PAGE, RW), *edge = p + PAGE;
  mmap(edge, PAGE, RW, MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  unsigned long v = 0x1122334455667788;
  asm volatile("mov %0, -3(%1); addq $0x7f7f7f7f, -3(%1); mov -3(%1), %0" : "+r"(v) : "r"(edge) : "memory");
  printf("add across two mappings: %lx\n", v);
  memset(edge - 16, 'a', 32);
  mprotect(edge, PAGE, PROT_READ);
  TRY("8-byte store into a read-only page", asm volatile("movq $-1, -4(%0)" : : "r"(edge) : "memory"));
  yes("fault address is in the second page", fault_addr >= edge && fault_addr < edge + 4);
  yes("first page untouched", all_are(edge - 16, 16, 'a'));
  TRY("16-byte store", asm volatile("movups %%xmm0, -9(%0)" : : "r"(edge) : "memory"));
  yes("first page untouched", all_are(edge - 16, 16, 'a'));
  mprotect(edge, PAGE, PROT_NONE);
  TRY("2-byte load into PROT_NONE", asm volatile("movzwl -1(%0), %%eax" : : "r"(edge) : "rax"));
  TRY("4-byte SSE operand ending at the edge", asm volatile("addss -4(%0), %%xmm0" : : "r"(edge) : "xmm0"));
  TRY("prefetch of PROT_NONE", asm volatile("prefetcht0 (%0)" : : "r"(edge)));
  okay("path running into PROT_NONE", access(edge - 8, F_OK));
  memcpy(edge - 2, ".", 2);
  okay("path ending at the edge", access(edge - 2, F_OK));
  edge[-1] = 0xc3;
  mprotect(p, PAGE, RW | PROT_EXEC);
  TRY("ret in the last byte", ((void (*)(void))(edge - 1))());
  memcpy(edge - 3, "\x90\xb8\x01", 3);
  TRY("instruction running off the page", ((void (*)(void))(edge - 3))());
  printf("rip at edge%+ld, si_addr at edge%+ld\n", (char*)fault_reg[REG_RIP] - edge, fault_addr - edge);
  return 0;
}
