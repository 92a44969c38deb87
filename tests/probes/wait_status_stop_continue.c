// Checks wait statuses for exit, kill, stop and continue, waitid with WNOWAIT, and that the program itself can die by a
// signal.
#include <stdlib.h>

#include "probe.h"

static void status(const char* what, pid_t pid, int options) {
  int st = 0;
  if (waitpid(pid, &st, options) == pid)
    printf("%s: status %#x\n", what, st);
  else
    printf("%s: nothing\n", what);
}

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  show("wait with no children", wait(0));
  pid_t pid = fork();
  if (!pid) _exit(0x1fe);
  siginfo_t si = {0};
  okay("waitid WNOWAIT", waitid(P_PID, pid, &si, WEXITED | WNOWAIT));
  printf("signo %d, code %d, status %d, pid matches %d\n", si.si_signo, si.si_code, si.si_status, si.si_pid == pid);
  okay("signal 0 to the zombie", kill(pid, 0));
  status("exit(0x1fe)", pid, 0);
  okay("signal 0 once reaped", kill(pid, 0));
  if (!(pid = fork()))
    for (;;) pause();
  status("running child, WNOHANG", pid, WNOHANG);
  kill(pid, SIGSTOP);
  status("stopped", pid, WUNTRACED);
  status("stop is reported once", pid, WUNTRACED | WNOHANG);
  kill(pid, SIGCONT);
  status("continued", pid, WCONTINUED);
  kill(pid, SIGTERM);
  status("terminated", pid, 0);
  if (!(pid = fork()))
    for (;;) continue;
  kill(pid, SIGKILL);
  status("busy child killed", pid, 0);
  show("unknown option", waitpid(-1, 0, 0x100));
  raise(SIGUSR2);
  return 0;
}
