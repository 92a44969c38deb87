// Checks which blocking calls restart after a handler with SA_RESTART and which fail with EINTR.
#include <linux/futex.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>

#include "probe.h"

static int fds[2], word;
static volatile int ticks;
static void tick(int sig, siginfo_t* si, void* ctx) {
  if (++ticks == 3) write(fds[1], "x", 1);
}

// A repeating timer makes sure that some signal arrives while the call is blocked.
static void timer(long usec) {
  struct itimerval it = {{0, usec}, {0, usec}};
  setitimer(ITIMER_REAL, &it, 0);
}

static void begin(int flags, int feed_pipe) {
  timer(0);
  ticks = feed_pipe ? 0 : 100;
  on_signal(SIGALRM, tick, flags);
  timer(10000);
}

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  char c;
  pipe(fds);
  begin(0, 0);
  show("read, no SA_RESTART", read(fds[0], &c, 1));
  begin(SA_RESTART, 1);
  show("read, SA_RESTART", read(fds[0], &c, 1));
  begin(SA_RESTART, 0);
  struct pollfd p = {fds[0], POLLIN};
  show("poll, SA_RESTART", poll(&p, 1, 5000));
  struct timespec want = {5, 0}, left = {0, 0};
  show("nanosleep, SA_RESTART", nanosleep(&want, &left));
  yes("time left was reported", left.tv_sec >= 1 && left.tv_sec <= 5);
  show("pause, SA_RESTART", pause());
  begin(0, 0);
  show("futex wait, no SA_RESTART", syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, 0));
  pid_t pid = fork();
  if (!pid) _exit(read(fds[0], &c, 1) + 2);
  show("waitpid, no SA_RESTART", waitpid(pid, 0, 0));
  begin(SA_RESTART, 1);
  reap("waitpid, SA_RESTART", pid);
  signal(SIGALRM, SIG_IGN);
  want = (struct timespec){0, 40000000};
  show("nanosleep under an ignored signal", nanosleep(&want, 0));
  return 0;
}
