// Checks pipe end-of-file, SIGPIPE and EPIPE, non-blocking limits, poll and epoll hang-up events, and a transfer larger
// than the buffer.
#include <poll.h>
#include <sys/epoll.h>

#include "probe.h"

static volatile int pipes;
static void count(int sig) { pipes++; }
static int events(int fd) {
  struct pollfd p = {fd, POLLIN | POLLOUT};
  poll(&p, 1, 0);
  return p.revents;
}

int main(void) {
  setvbuf(stdout, 0, _IOLBF, 0);
  static char buf[1 << 20];
  int p[2];
  pipe2(p, O_NONBLOCK);
  show("read when empty", read(p[0], buf, 1));
  show("oversized write", write(p[1], buf, sizeof buf));
  show("write when full", write(p[1], buf, 1));
  show("lseek", lseek(p[0], 0, SEEK_SET));
  close(p[1]);
  printf("poll with data and no writer: %#x\n", events(p[0]));
  show("drain", read(p[0], buf, sizeof buf));
  show("then", read(p[0], buf, 1));
  printf("poll when drained: %#x\n", events(p[0]));
  pipe(p);
  close(p[0]);
  printf("poll with no reader: %#x\n", events(p[1]));
  struct epoll_event ev = {EPOLLIN};
  int ep = epoll_create1(0);
  epoll_ctl(ep, EPOLL_CTL_ADD, p[1], &ev);
  show("epoll with no reader", epoll_wait(ep, &ev, 1, 0));
  printf("epoll events: %#x\n", ev.events);
  signal(SIGPIPE, count);
  show("write with a handler", write(p[1], "x", 1));
  show("handler calls", pipes);
  signal(SIGPIPE, SIG_DFL);
  pipe(p);
  pid_t pid = fork();
  if (!pid) {
    close(p[0]);
    show("one blocking write of 1 MiB", write(p[1], buf, sizeof buf));
    for (;;) write(p[1], buf, 4096);
  }
  close(p[1]);
  for (long got = 0, r; got < 2 * sizeof buf && (r = read(p[0], buf, 3000)) > 0;) got += r;
  close(p[0]);
  reap("endless writer after the reader left", pid);
  return 0;
}
