// poll, select and epoll, and the descriptors that carry events.
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/timerfd.h>

#include "tests/files/show.h"

static int watch(int epoll, int operation, int descriptor, unsigned events) {
  return epoll_ctl(epoll, operation, descriptor, &(struct epoll_event){events, {.fd = descriptor}});
}

static int next_events(int epoll, int milliseconds) {
  struct epoll_event event;
  const int count = epoll_wait(epoll, &event, 1, milliseconds);
  return count == 1 ? (int)event.events : count;
}

static void selecting(void) {
  int ends[2];
  pipe(ends);
  fd_set readable, writable;
  FD_ZERO(&readable);
  FD_SET(ends[0], &readable);
  FD_SET(ends[1], &readable);
  writable = readable;
  SHOW(select(FD_SETSIZE, &readable, &writable, NULL, NULL));
  SHOW(FD_ISSET(ends[1], &writable) && !FD_ISSET(ends[0], &readable));
  struct timeval time = {0, 10000};
  FD_SET(ends[0], &readable);
  SHOW(select(ends[0] + 1, &readable, NULL, NULL, &time));
  SHOW(time.tv_usec + FD_ISSET(ends[0], &readable));
  FD_SET(40, &readable);
  SHOW(select(41, &readable, NULL, NULL, NULL));
  SHOW(select(-1, NULL, NULL, NULL, NULL));
  SHOW(events_of(40, 0));
  SHOW(events_of(-1, 0));
  SHOW(events_of(make_file("file", ""), 0));

  sigset_t none, user;
  sigemptyset(&none);
  sigemptyset(&user);
  sigaddset(&user, SIGUSR1);
  sigprocmask(SIG_BLOCK, &user, NULL);
  catch_signal(SIGUSR1);
  raise(SIGUSR1);
  SHOW(ppoll(&(struct pollfd){ends[1], POLLOUT, 0}, 1, NULL, &none));
  SHOW(signals_caught);
  SHOW(ppoll(NULL, 0, &(struct timespec){0, 0}, &none));
  SHOW(signals_caught);
  raise(SIGUSR1);
  SHOW(pselect(0, NULL, NULL, NULL, NULL, &none));
  SHOW(signals_caught);
}

static void triggers(int reader, int writer) {
  const int epoll = epoll_create1(0);
  fcntl(reader, F_SETFL, O_NONBLOCK);
  watch(epoll, EPOLL_CTL_ADD, reader, EPOLLIN);
  write(writer, "ab", 2);
  SHOW(next_events(epoll, 0));
  SHOW(next_events(epoll, 0));
  watch(epoll, EPOLL_CTL_MOD, reader, EPOLLIN | EPOLLONESHOT);
  SHOW(next_events(epoll, 0));
  SHOW(next_events(epoll, 0));
  watch(epoll, EPOLL_CTL_MOD, reader, EPOLLIN | EPOLLRDHUP | EPOLLET);
  SHOW(next_events(epoll, 0));
  SHOW(next_events(epoll, 10));
  write(writer, "c", 1);
  SHOW(next_events(epoll, 0));
  SHOW(next_events(epoll, 0));
  SHOW(read(reader, text, 3));
  const pid_t child = IN_CHILD(pause_briefly(), write(writer, "d", 1));
  SHOW(next_events(epoll, -1));
  status_of(child);
  close(writer);
  SHOW(next_events(epoll, 0));
  SHOW(next_events(epoll, 10));
  close(reader);
  SHOW(next_events(epoll, 0));
}

static void nesting(void) {
  const int outer = epoll_create1(0), inner = epoll_create1(0), event = eventfd(0, 0);
  SHOW(watch(outer, EPOLL_CTL_ADD, inner, EPOLLIN));
  SHOW(watch(outer, EPOLL_CTL_ADD, inner, EPOLLIN));
  SHOW(watch(inner, EPOLL_CTL_ADD, outer, EPOLLIN));
  SHOW(watch(inner, EPOLL_CTL_ADD, inner, EPOLLIN));
  SHOW(watch(inner, EPOLL_CTL_ADD, open("file", O_RDONLY), EPOLLIN));
  SHOW(watch(inner, EPOLL_CTL_DEL, event, 0));
  SHOW(watch(event, EPOLL_CTL_ADD, inner, EPOLLIN));
  SHOW(watch(inner, EPOLL_CTL_ADD, event, EPOLLIN));
  SHOW(events_of(outer, 0));
  const pid_t child = IN_CHILD(pause_briefly(), eventfd_write(event, 1));
  SHOW(next_events(outer, -1));
  status_of(child);
}

static long read_count(int descriptor) {
  long count;
  return read(descriptor, &count, sizeof count) < 0 ? -1 : count;
}

static void counters(void) {
  const int event = eventfd(3, EFD_NONBLOCK), semaphore = eventfd(2, EFD_SEMAPHORE);
  SHOW(eventfd_write(event, 4));
  SHOW(read(event, text, 7));
  SHOW(read_count(event));
  SHOW(read_count(event));
  SHOW(eventfd_write(event, -1));
  SHOW(eventfd_write(event, -2));
  SHOW(eventfd_write(event, 1));
  SHOW(events_of(event, 0));
  SHOW(read_count(semaphore));

  const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
  struct itimerspec setting = {{0, 0}, {0, 5000000}};
  SHOW(events_of(timer, 0));
  SHOW(timerfd_settime(timer, 0, &setting, NULL));
  SHOW(read_count(timer));
  SHOW(timerfd_gettime(timer, &setting) ?: setting.it_value.tv_nsec);
  SHOW(timerfd_settime(timer, 0, &(struct itimerspec){{0, 1000000}, {0, 1000000}}, NULL));
  pause_briefly();
  SHOW(read_count(timer) >= 19);
  SHOW(timerfd_settime(timer, TFD_TIMER_ABSTIME, &(struct itimerspec){{0, 0}, {0, 1}}, NULL));
  SHOW(events_of(timer, -1));
  SHOW(timerfd_settime(event, 0, &setting, NULL));
}

static void signal_descriptors(void) {
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, SIGCHLD);
  sigaddset(&wanted, SIGRTMIN);
  sigprocmask(SIG_BLOCK, &wanted, NULL);
  const int signals = signalfd(-1, &wanted, 0);
  struct signalfd_siginfo records[3];
  sigqueue(getpid(), SIGRTMIN, (union sigval){41});
  sigqueue(getpid(), SIGRTMIN, (union sigval){42});
  SHOW(read(signals, records, sizeof records));
  SHOW(records[1].ssi_int);
  const pid_t child = IN_CHILD(pause_briefly(), _exit(9));
  SHOW(events_of(syscall(SYS_pidfd_open, child, 0), -1));
  SHOW(read(signals, records, sizeof records));
  SHOW(records[0].ssi_status + ((pid_t)records[0].ssi_pid == child));
}

int main(void) {
  int ends[2];
  selecting();
  pipe(ends);
  triggers(ends[0], ends[1]);
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  triggers(ends[0], ends[1]);
  nesting();
  counters();
  signal_descriptors();
}
