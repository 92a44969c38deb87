// Prints what calls return, so that a run under the emulator can be compared with one on Linux.
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static inline long show(const char* call, long result) {
  if (result == -1) {
    dprintf(1, "%s: %s\n", call, strerrorname_np(errno));
  } else {
    dprintf(1, "%s: %ld\n", call, result);
  }
  return result;
}

#define SHOW(call) show(#call, (long)(call))
// For results that differ from run to run.
#define WORKS(call) show(#call, (long)(call) == -1 ? -1 : 0)

static inline void show_bytes(const char* what, const char* bytes, long size) {
  show(what, size);
  for (long i = 0; i < size; i++) dprintf(1, bytes[i] >= ' ' && bytes[i] < 127 ? "%c" : "<%d>", bytes[i]);
  dprintf(1, "\n");
}

// Shows the bytes that a call puts in `text`.
static char text[8192];
#define SHOW_TEXT(call) show_bytes(#call, text, (call))

static inline int make_file(const char* name, const char* contents) {
  const int file = open(name, O_RDWR | O_CREAT | O_TRUNC, 0644);
  if (pwrite(file, contents, strlen(contents), 0) < 0) abort();
  return file;
}

static inline int events_of(int descriptor, int milliseconds) {
  struct pollfd request = {descriptor, POLLIN | (milliseconds ? 0 : POLLOUT), 0};
  poll(&request, 1, milliseconds);
  return request.revents;
}

static inline void pause_briefly(void) { usleep(20000); }

static inline int is_asleep(pid_t thread) {
  char path[32], status[256] = {0};
  sprintf(path, "/proc/%d/stat", thread);
  const int file = open(path, O_RDONLY);
  const int result = read(file, status, sizeof status - 1) > 0 && strstr(status, ") S ");
  close(file);
  return result;
}

// Runs statements in a child, and gives its id.
#define IN_CHILD(...)            \
  ({                             \
    const pid_t forked = fork(); \
    if (forked == 0) {           \
      __VA_ARGS__;               \
      _exit(0);                  \
    }                            \
    forked;                      \
  })

static inline int status_of(pid_t child) {
  int status = -1;
  waitpid(child, &status, WUNTRACED);
  return status;
}

static volatile int signals_caught;
static inline void count_signal(int number) { signals_caught += number > 0; }
static inline void catch_signal(int number) {
  sigaction(number, &(struct sigaction){.sa_handler = count_signal}, NULL);
}
