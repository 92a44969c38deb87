// Checks that a signal frame holds the SSE and x87 state, that the handler starts clean, and that edits to the frame
// are applied on return.
#include <sys/syscall.h>

#include "probe.h"

static volatile unsigned live_csr, saved_csr, saved_xmm, saved_exp;
static volatile unsigned short live_cw, saved_cw;
static volatile unsigned long live_flags;
static int have_avx;
static void handler(int sig, siginfo_t* si, void* ctx) {
  asm volatile("stmxcsr %0; fnstcw %1; pushf; pop %2" : "=m"(live_csr), "=m"(live_cw), "=r"(live_flags));
  fpregset_t fp = ((ucontext_t*)ctx)->uc_mcontext.fpregs;
  if (fp) {
    saved_csr = fp->mxcsr;
    saved_cw = fp->cwd;
    saved_xmm = fp->_xmm[9].element[0];
    saved_exp = fp->_st[0].exponent;
    fp->_xmm[10].element[0] = 0xbeef;
  }
  asm volatile("pxor %%xmm9, %%xmm9; fninit" ::: "xmm9");
  if (have_avx) asm volatile("vzeroupper");
}

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  on_signal(SIGUSR1, handler, 0);
  have_avx = __builtin_cpu_supports("avx");
  unsigned csr = 0x5f80, xmm9, xmm10;
  unsigned short cw = 0xb7f;
  int st0 = 1000;
  long nr = SYS_kill, pid = getpid(), flags;
  asm volatile(
      "ldmxcsr %[csr]; fldcw %[cw]; fildl %[st0]; mov $0x1234, %%ecx; movd %%ecx, %%xmm9; pxor %%xmm10, %%xmm10;"
      "std; syscall; pushf; pop %[flags]; cld;"
      "movd %%xmm9, %[x9]; movd %%xmm10, %[x10]; fistpl %[st0]; stmxcsr %[csr]; fnstcw %[cw]"
      : [csr] "+m"(csr), [cw] "+m"(cw), [st0] "+m"(st0), [x9] "=r"(xmm9), [x10] "=r"(xmm10), [flags] "=r"(flags),
        "+a"(nr)
      : "D"(pid), "S"(SIGUSR1)
      : "rcx", "r11", "xmm9", "xmm10", "memory");
  printf("handler starts with: mxcsr %#x, x87 cw %#x, DF %lu\n", live_csr, live_cw, live_flags >> 10 & 1);
  printf("frame holds: mxcsr %#x, x87 cw %#x, xmm9 %#x, st0 exponent %#x\n", saved_csr, saved_cw, saved_xmm, saved_exp);
  printf("after return: mxcsr %#x, x87 cw %#x, xmm9 %#x, st0 %d, DF %ld\n", csr, cw, xmm9, st0, flags >> 10 & 1);
  printf("xmm10 edited in the frame: %#x\n", xmm10);
  char in[32], out[32];
  memset(in, 'y', 32);
  nr = SYS_kill;
  if (have_avx)
    asm volatile("vmovdqu %2, %%ymm3; syscall; vmovdqu %%ymm3, %1"
                 : "+a"(nr), "=m"(out)
                 : "m"(in), "D"(pid), "S"(SIGUSR1)
                 : "rcx", "r11", "xmm3", "memory");
  yes("upper ymm halves survive, if AVX is advertised", !have_avx || all_are(out, 32, 'y'));
  return 0;
}
