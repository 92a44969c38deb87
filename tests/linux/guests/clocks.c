// Clocks, sleeps and timers. Nothing here fails for being late.
#include <sys/time.h>

#include "check.h"

static volatile int rings;
static void ring(int number, siginfo_t* info, void* context) { rings++; }

CASE(sleeps_are_never_short) {
  long start = now(CLOCK_MONOTONIC);
  usleep(3000);
  CHECK(now(CLOCK_MONOTONIC) - start >= 3 * MILLISECOND);
  long end = now(CLOCK_REALTIME) + 3 * MILLISECOND;
  CHECK_EQ(clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &(struct timespec){end / 1000000000, end % 1000000000}, NULL),
           0);
  CHECK(now(CLOCK_REALTIME) >= end);
}

CASE(an_interrupted_sleep_says_what_is_left) {
  handle(SIGALRM, ring, SA_RESTART);
  ualarm(2000, 2000);
  struct timespec left;
  CHECK_FAILS(nanosleep(&(struct timespec){100, 0}, &left), EINTR);
  CHECK(left.tv_sec > 50 && left.tv_sec < 100);
  CHECK_FAILS(nanosleep(&(struct timespec){0x7fffffffffffffff, 999999999}, &left), EINTR);
}

CASE(bad_times_and_clocks) {
  struct timespec time;
  CHECK_FAILS(nanosleep(&(struct timespec){-1, 0}, NULL), EINVAL);
  CHECK_FAILS(setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 1000000}}, NULL), EINVAL);
  CHECK_FAILS(clock_gettime(99, &time), EINVAL);
  CHECK_FAILS(syscall(SYS_clock_gettime, CLOCK_REALTIME, 8), EFAULT);
  CHECK_FAILS(syscall(SYS_timer_delete, 5), EINVAL);
}

CASE(alarm_is_the_real_timer_and_is_not_inherited) {
  CHECK_EQ(alarm(100), 0);
  struct itimerval setting;
  getitimer(ITIMER_REAL, &setting);
  CHECK(setting.it_value.tv_sec > 50);
  CHECK_EQ(status_of(CHILD(CHECK_EQ(alarm(0), 0))), 0);
  CHECK(alarm(0) > 50);
}

CASE(cpu_timers_ring_while_we_compute) {
  handle(SIGVTALRM, ring, 0);
  handle(SIGPROF, ring, 0);
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, 0}, {0, 2000}}, NULL);
  setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 2000}}, NULL);
  while (rings < 2) continue;
}

static void* compute(void* unused) {
  while (now(CLOCK_THREAD_CPUTIME_ID) < 40 * MILLISECOND) continue;
  return unused;
}

CASE(a_threads_clock_counts_its_own_work) {
  join(start_thread(compute, NULL));
  CHECK(now(CLOCK_PROCESS_CPUTIME_ID) - now(CLOCK_THREAD_CPUTIME_ID) >= 30 * MILLISECOND);
}

CASE(a_posix_timer_carries_its_value_and_overruns) {
  sigset_t set = change_mask(SIG_BLOCK, SIGRTMIN);
  timer_t timer;
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMIN, .sigev_value.sival_int = 42};
  CHECK_EQ(timer_create(CLOCK_MONOTONIC, &event, &timer), 0);
  CHECK_EQ(timer_settime(timer, 0, &(struct itimerspec){{0, MILLISECOND}, {0, MILLISECOND}}, NULL), 0);
  usleep(20000);
  siginfo_t info;
  CHECK_EQ(sigwaitinfo(&set, &info), SIGRTMIN);
  CHECK(info.si_code == SI_TIMER && info.si_value.sival_int == 42 && info.si_overrun >= 10);
  CHECK_EQ(timer_getoverrun(timer), info.si_overrun);
  CHECK_EQ(timer_delete(timer), 0);
}

static void ring_in_thread(union sigval value) { rings = value.sival_int; }

CASE(a_posix_timer_can_start_a_thread) {
  timer_t timer;
  struct sigevent event = {
      .sigev_notify = SIGEV_THREAD, .sigev_notify_function = ring_in_thread, .sigev_value.sival_int = 9};
  CHECK_EQ(timer_create(CLOCK_REALTIME, &event, &timer), 0);
  CHECK_EQ(timer_settime(timer, TIMER_ABSTIME, &(struct itimerspec){{0, 0}, {1, 0}}, NULL), 0);
  while (rings != 9) usleep(500);
}
