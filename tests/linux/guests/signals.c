// Sending, queueing and taking signals, and their frames.
#include <fenv.h>
#include <poll.h>
#include <setjmp.h>
#include <ucontext.h>

#include "check.h"

static volatile int taken, taker, values[8];
static siginfo_t last;
static ucontext_t context;
static sigset_t mask_in_handler;
static sigjmp_buf escape;

static void note(int number, siginfo_t* info, void* saved) {
  values[taken++ % 8] = number * 100 + (info->si_code == SI_QUEUE ? info->si_value.sival_int : 0);
  taker = gettid();
  last = *info;
  context = *(ucontext_t*)saved;
  sigprocmask(SIG_BLOCK, NULL, &mask_in_handler);
}

static void note_and_escape(int number, siginfo_t* info, void* saved) {
  note(number, info, saved);
  siglongjmp(escape, 1);
}

static int is_blocked(int number) {
  sigset_t mask;
  sigprocmask(SIG_BLOCK, NULL, &mask);
  return sigismember(&mask, number);
}

CASE(ordinary_signals_merge_and_realtime_ones_queue) {
  for (int number = SIGUSR1; number != 0; number = number == SIGUSR1 ? SIGRTMIN : 0) {
    handle(number, note, 0);
    change_mask(SIG_BLOCK, number);
    for (int i = 1; i <= 3; i++) sigqueue(getpid(), number, (union sigval){i});
    change_mask(SIG_UNBLOCK, number);
  }
  CHECK_EQ(taken, 4);
  CHECK_EQ(values[0], SIGUSR1 * 100 + 1);
  for (int i = 1; i <= 3; i++) CHECK_EQ(values[i], SIGRTMIN * 100 + i);
}

CASE(a_full_queue_refuses) {
  setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){0, 0});
  change_mask(SIG_BLOCK, SIGRTMIN);
  CHECK_FAILS(sigqueue(getpid(), SIGRTMIN, (union sigval){0}), EAGAIN);
}

CASE(signals_unblocked_together_nest) {
  handle(SIGUSR1, note, 0);
  handle(SIGUSR2, note, 0);
  change_mask(SIG_BLOCK, SIGUSR1);
  sigset_t both = change_mask(SIG_BLOCK, SIGUSR2);
  sigaddset(&both, SIGUSR1);
  raise(SIGUSR1);
  raise(SIGUSR2);
  sigprocmask(SIG_UNBLOCK, &both, NULL);
  CHECK(values[0] == SIGUSR2 * 100 && values[1] == SIGUSR1 * 100);
}

CASE(ignoring_discards_what_is_pending) {
  sigset_t set = change_mask(SIG_BLOCK, SIGUSR1);
  raise(SIGUSR1);
  signal(SIGUSR1, SIG_IGN);
  CHECK_FAILS(sigtimedwait(&set, NULL, &(struct timespec){0, 0}), EAGAIN);
  raise(SIGUSR1);
  CHECK_EQ(sigtimedwait(&set, NULL, &(struct timespec){0, 0}), SIGUSR1);
}

CASE(nodefer_and_resethand) {
  handle(SIGUSR1, note, 0);
  raise(SIGUSR1);
  CHECK(sigismember(&mask_in_handler, SIGUSR1) && last.si_code == SI_TKILL && last.si_pid == getpid());
  handle(SIGUSR1, note, SA_NODEFER | SA_RESETHAND);
  kill(getpid(), SIGUSR1);
  CHECK(!sigismember(&mask_in_handler, SIGUSR1) && last.si_code == SI_USER);
  CHECK_EQ(signal(SIGUSR1, SIG_DFL), SIG_DFL);
}

CASE(a_folder_of_proc_can_be_signalled) {
  handle(SIGUSR1, note, 0);
  CHECK_EQ(syscall(SYS_pidfd_send_signal, open("/proc/self", O_DIRECTORY), SIGUSR1, NULL, 0), 0);
  CHECK_EQ(taken, 1);
  CHECK_FAILS(syscall(SYS_pidfd_send_signal, open("/proc", O_DIRECTORY), SIGUSR1, NULL, 0), EBADF);
}

CASE(bad_arguments) {
  CHECK_FAILS(signal(SIGKILL, SIG_IGN), EINVAL);
  CHECK_FAILS(kill(getpid(), 65), EINVAL);
  CHECK_FAILS(syscall(SYS_rt_sigaction, 0, NULL, NULL, 8), EINVAL);
  CHECK_FAILS(syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, NULL, 4), EINVAL);
  CHECK_FAILS(syscall(SYS_rt_sigprocmask, SIG_BLOCK, 8, NULL, 8), EFAULT);
  CHECK_FAILS(syscall(SYS_tgkill, getppid(), gettid(), 0), ESRCH);
  change_mask(SIG_BLOCK, SIGKILL);
  CHECK(!is_blocked(SIGKILL));
}

CASE(a_calls_own_mask_ends_with_it) {
  sigset_t none;
  sigemptyset(&none);
  handle(SIGUSR1, note, SA_RESTART);
  change_mask(SIG_BLOCK, SIGUSR1);
  raise(SIGUSR1);
  CHECK_FAILS(sigsuspend(&none), EINTR);
  CHECK(taken == 1 && is_blocked(SIGUSR1) && sigismember(&context.uc_sigmask, SIGUSR1));
  raise(SIGUSR1);
  CHECK_FAILS(ppoll(NULL, 0, NULL, &none), EINTR);
  CHECK(taken == 2 && is_blocked(SIGUSR1));
  CHECK_EQ(ppoll(NULL, 0, &(struct timespec){0, 1000}, &none), 0);
  CHECK(is_blocked(SIGUSR1));
}

static void* signal_the_process(void* unused) {
  await_state(getpid(), 'S');
  kill(getpid(), SIGUSR1);
  while (!taken) continue;
  return unused;
}

CASE(the_main_thread_is_preferred_unless_it_blocks) {
  handle(SIGUSR1, note, 0);
  join(start_thread(signal_the_process, NULL));
  CHECK_EQ(taker, getpid());
  taken = 0;
  pthread_t thread = start_thread(signal_the_process, NULL);
  change_mask(SIG_BLOCK, SIGUSR1);
  join(thread);
  CHECK(taker != getpid());
}

CASE(a_sleep_goes_on_after_a_stop) {
  pid_t child = CHILD(CHECK_EQ(usleep(300000), 0));
  await_state(child, 'S');
  kill(child, SIGSTOP);
  waitpid(child, NULL, WUNTRACED);
  kill(child, SIGCONT);
  CHECK_EQ(status_of(child), 0);
}

CASE(a_blocked_fault_kills) {
  CHECK_EQ(status_of(CHILD(handle(SIGSEGV, note, 0); change_mask(SIG_BLOCK, SIGSEGV); *(volatile int*)8 = 0)), SIGSEGV);
}

CASE(no_room_for_a_frame_kills) {
  CHECK_EQ(status_of(CHILD(handle(SIGILL, note, 0); asm volatile("mov $8, %rsp; ud2"))), SIGSEGV);
  CHECK_EQ(status_of(CHILD(asm volatile("mov $8, %rsp; mov $15, %eax; syscall"))), SIGSEGV);
}

CASE(a_page_faults_context) {
  handle(SIGSEGV, note_and_escape, 0);
  char* page = map_pages(1, MAP_PRIVATE);
  *page = 0;
  if (!sigsetjmp(escape, 1)) ((void (*)(void))page)();
  const greg_t* saved = context.uc_mcontext.gregs;
  CHECK(last.si_code == SEGV_ACCERR && last.si_addr == page);
  CHECK_EQ(saved[REG_ERR], 0x15);
  CHECK_EQ(saved[REG_CR2], page);
  CHECK_EQ(saved[REG_CSGSFS], 0x002b000000000033);
  CHECK_EQ(saved[REG_EFL] & 0x10202, 0x10202);
}

static void count_step(int number, siginfo_t* info, void* saved) {
  CHECK_EQ(info->si_code, TRAP_TRACE);
  if (++taken == 3) ((ucontext_t*)saved)->uc_mcontext.gregs[REG_EFL] &= ~0x100;
}

CASE(the_trap_flag_steps) {
  handle(SIGTRAP, count_step, 0);
  asm volatile("sub $128, %rsp; pushf; orl $0x100, (%rsp); popf; nop; nop; nop; nop; add $128, %rsp");
  CHECK_EQ(taken, 3);
}

CASE(floating_point_exceptions_have_their_codes) {
  static volatile double zero, huge = 1e308, result;
  static volatile long double long_zero, long_result;
  handle(SIGFPE, note_and_escape, 0);
  if (!sigsetjmp(escape, 1)) feenableexcept(FE_DIVBYZERO), result = 1 / zero;
  CHECK_EQ(last.si_code, FPE_FLTDIV);
  if (!sigsetjmp(escape, 1)) feenableexcept(FE_OVERFLOW), result = huge * huge;
  CHECK_EQ(last.si_code, FPE_FLTOVF);
  if (!sigsetjmp(escape, 1)) feenableexcept(FE_INVALID), long_result = long_zero / long_zero;
  CHECK_EQ(last.si_code, FPE_FLTINV);
}

static void expect_no_stack(int number, siginfo_t* info, void* saved) {
  stack_t stack;
  sigaltstack(NULL, &stack);
  CHECK_EQ(stack.ss_flags, SS_DISABLE);
}

CASE(an_alternate_stack_can_disarm_itself) {
  const int auto_disarm = 1U << 31;
  stack_t stack = {map_pages(16, MAP_PRIVATE), auto_disarm, 16 * PAGE};
  CHECK_EQ(sigaltstack(&stack, NULL), 0);
  handle(SIGUSR1, expect_no_stack, SA_ONSTACK);
  raise(SIGUSR1);
  sigaltstack(NULL, &stack);
  CHECK(stack.ss_flags == auto_disarm && stack.ss_size == 16 * PAGE);
}

CASE(a_child_inherits_the_mask_but_nothing_pending) {
  sigset_t set = change_mask(SIG_BLOCK, SIGUSR1);
  raise(SIGUSR1);
  CHECK_EQ(status_of(CHILD(sigpending(&set); CHECK(is_blocked(SIGUSR1) && !sigismember(&set, SIGUSR1)))), 0);
}
