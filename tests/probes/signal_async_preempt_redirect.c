// Checks that timer signals interrupt a tight loop at exact instruction boundaries, keeping flags and red zone, while
// the handler injects a call.
#include <sys/time.h>

#include "probe.h"

volatile long detours;
long spin(void);
extern char spin_begin[], spin_end[], detour[];
// The loop keeps two counters in step through the carry flag and returns 0 if they and the red zone stayed right.
asm(".text\n"
    "spin: xor %eax, %eax; xor %edx, %edx; movq $77, -128(%rsp); movq $88, -8(%rsp)\n"
    "spin_begin: stc; lea 3(%rdx), %rdx; adc $2, %rax; cmpq $20, detours(%rip); jl spin_begin\n"
    "spin_end: sub %rdx, %rax; mov -128(%rsp), %rdx; add -8(%rsp), %rdx; sub $165, %rdx; or %rdx, %rax; ret\n"
    "detour: pushf; push %rax; incq detours(%rip); xor %eax, %eax; pop %rax; popf; ret $128\n");
static volatile int misaligned, wrong_info;
static void preempt(int sig, siginfo_t* si, void* ctx) {
  greg_t* r = ((ucontext_t*)ctx)->uc_mcontext.gregs;
  misaligned |= (long)__builtin_frame_address(0) % 16 != 0;
  wrong_info |= si->si_signo != SIGALRM;
  if (r[REG_RIP] < (greg_t)spin_begin || r[REG_RIP] >= (greg_t)spin_end) return;
  r[REG_RSP] -= 128 + 8;
  *(greg_t*)r[REG_RSP] = r[REG_RIP];
  r[REG_RIP] = (greg_t)detour;
}

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  static char alt[1 << 16];
  stack_t ss = {.ss_sp = alt, .ss_size = sizeof alt};
  sigaltstack(&ss, 0);
  on_signal(SIGALRM, preempt, SA_ONSTACK | SA_RESTART);
  struct itimerval on = {{0, 2000}, {0, 2000}}, off = {0};
  setitimer(ITIMER_REAL, &on, 0);
  long damage = spin();
  setitimer(ITIMER_REAL, &off, 0);
  yes("twenty injected calls ran", detours >= 20);
  yes("registers, flags and red zone intact", damage == 0);
  yes("handler stack was aligned", !misaligned);
  yes("siginfo was filled in", !wrong_info);
  return 0;
}
