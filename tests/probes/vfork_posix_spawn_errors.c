// Checks that a vfork child shares memory and holds its parent, and that posix_spawn reports failures and applies file
// actions.
#include <spawn.h>
#include <stdlib.h>

#include "probe.h"

extern char** environ;
static void spawn(const char* what, char* path, posix_spawn_file_actions_t* actions) {
  char* args[] = {path, "child", 0};
  pid_t pid;
  int e = posix_spawn(&pid, path, actions, 0, args, environ);
  if (e)
    printf("%s: %s\n", what, strerrorname_np(e));
  else
    reap(what, pid);
}

int main(int argc, char** argv) {
  setvbuf(stdout, 0, _IOLBF, 0);
  if (argc > 1) return printf("hello from the child\n"), 9;
  static volatile int note, child_pid;
  int spare = dup(1);
  pid_t pid = vfork();
  if (!pid) {
    usleep(20000);
    note = 1;
    child_pid = getpid();
    close(spare);
    _exit(4);
  }
  yes("parent waited and sees the child's store", note);
  yes("child had its own pid", child_pid == pid);
  yes("child had its own descriptor table", fcntl(spare, F_GETFD) == 0);
  reap("vfork child", pid);
  spawn("spawn of a missing program", "./absent.tmp", 0);
  spawn("spawn of a directory", ".", 0);
  posix_spawn_file_actions_t bad, redirect;
  posix_spawn_file_actions_init(&bad);
  posix_spawn_file_actions_addopen(&bad, 0, "absent.tmp", O_RDONLY, 0);
  spawn("spawn with a failing open", argv[0], &bad);
  int fds[2];
  pipe2(fds, O_CLOEXEC);
  posix_spawn_file_actions_init(&redirect);
  posix_spawn_file_actions_adddup2(&redirect, fds[1], 1);
  spawn("spawn into a pipe", argv[0], &redirect);
  close(fds[1]);
  char buf[64] = {0};
  read(fds[0], buf, 63);
  printf("pipe held: %s", buf);
  show("children left", waitpid(-1, 0, WNOHANG));
  return 0;
}
