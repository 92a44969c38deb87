// call_host TOOL runs the host's program in the ways that a shell does not, and prints what it sees.
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t spawn(char* tool, char* command, int input, int output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, 0);
  posix_spawn_file_actions_adddup2(&actions, output, 1);
  pid_t child = 0;
  const int error = posix_spawn(&child, tool, &actions, NULL, (char*[]){tool, command, NULL}, NULL);
  printf("spawn %d\n", error);
  if (error != 0) exit(1);
  return child;
}

static void report(pid_t child) {
  int status = 0;
  waitpid(child, &status, WUNTRACED);
  printf("status %#x\n", status);
}

// As Go does it: the pipe is watched for edges, and holds bytes, before the program inherits it.
static void watch_pipe(char* tool) {
  int input[2], output[2];
  if (pipe2(input, O_CLOEXEC) != 0 || pipe2(output, O_CLOEXEC) != 0) return;
  fcntl(output[0], F_SETFL, O_NONBLOCK);
  const int epoll = epoll_create1(EPOLL_CLOEXEC);
  struct epoll_event event = {.events = EPOLLIN | EPOLLET};
  epoll_ctl(epoll, EPOLL_CTL_ADD, output[0], &event);
  dprintf(input[1], "before ");
  const pid_t child = spawn(tool, "cat", input[0], output[1]);
  close(output[1]);
  dprintf(input[1], "after\n");
  close(input[1]);
  for (long size = 1; size != 0 && epoll_wait(epoll, &event, 1, -1) == 1;) {
    for (char byte; (size = read(output[0], &byte, 1)) > 0;) putchar(byte);
  }
  report(child);
}

static void stop_and_kill(char* tool) {
  const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
  const pid_t child = spawn(tool, "wait", null, null);
  kill(child, SIGSTOP);
  report(child);
  kill(child, SIGCONT);
  kill(child, SIGUSR1);
  report(child);
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  watch_pipe(argv[1]);
  stop_and_kill(argv[1]);
}
