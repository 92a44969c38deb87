// Unix sockets, and TCP and UDP on the loopback interface.
#include <net/if.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "tests/files/show.h"

static char big[4 << 20];

static int option(int socket, int level, int name) {
  int value;
  return getsockopt(socket, level, name, &value, &(socklen_t){sizeof value}) ?: value;
}

static struct sockaddr_in bind_to_loopback(int socket) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  SHOW(bind(socket, &address, sizeof address));
  getsockname(socket, &address, &(socklen_t){sizeof address});
  return address;
}

static void tcp(void) {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  const struct sockaddr_in address = bind_to_loopback(listener);
  SHOW(connect(socket(AF_INET, SOCK_STREAM, 0), &address, sizeof address));
  const int hasty = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
  SHOW(connect(hasty, &address, sizeof address));
  SHOW(events_of(hasty, -1));
  SHOW(option(hasty, SOL_SOCKET, SO_ERROR));

  listen(listener, 1);
  const pid_t child =
      IN_CHILD(const int client = socket(AF_INET, SOCK_STREAM, 0); pause_briefly();
               _exit(connect(client, &address, sizeof address) || write(client, big, sizeof big) != sizeof big));
  const int server = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
  SHOW(fcntl(server, F_GETFL) + fcntl(server, F_GETFD));
  SHOW(recv(server, big, 1, MSG_PEEK));
  SHOW(recv(server, big, sizeof big, MSG_WAITALL));
  SHOW(read(server, big, 1));
  SHOW(status_of(child));
  SHOW(setsockopt(server, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)));
  SHOW(option(server, IPPROTO_TCP, TCP_NODELAY));
  SHOW(option(server, SOL_SOCKET, SO_DOMAIN));
  SHOW(option(server, SOL_SOCKET, 9999));
  SHOW(shutdown(server, SHUT_WR));
  catch_signal(SIGPIPE);
  SHOW(send(server, "x", 1, MSG_NOSIGNAL));
  SHOW(write(server, "x", 1));
  SHOW(signals_caught);
  SHOW(setsockopt(listener, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 20000}, sizeof(struct timeval)));
  SHOW(accept(listener, NULL, NULL));
  SHOW(listen(0, 1));
}

static void udp(void) {
  const int receiver = socket(AF_INET, SOCK_DGRAM, 0), sender = socket(AF_INET, SOCK_DGRAM, 0);
  const struct sockaddr_in address = bind_to_loopback(receiver);
  struct sockaddr_in source;
  socklen_t size = 4;
  SHOW(recv(receiver, text, 1, MSG_DONTWAIT));
  SHOW(sendto(sender, "datagram", 8, 0, &address, sizeof address));
  SHOW(sendto(sender, "", 0, 0, &address, sizeof address));
  SHOW(sendto(sender, big, 70000, 0, &address, sizeof address));
  SHOW(recvfrom(receiver, text, 4, MSG_TRUNC, &source, &size));
  SHOW(size);
  SHOW(read(receiver, text, 4));
  connect(sender, &address, sizeof address);
  struct mmsghdr messages[3] = {0};
  struct iovec piece = {text, 5};
  for (int i = 0; i < 3; i++) messages[i].msg_hdr = (struct msghdr){.msg_iov = &piece, .msg_iovlen = 1};
  SHOW(sendmmsg(sender, messages, 2, 0));
  piece.iov_len = 3;
  SHOW(recvmmsg(receiver, messages, 2, 0, NULL));
  SHOW(messages[1].msg_len + messages[1].msg_hdr.msg_flags);
}

static long name_of(int (*get)(int, __SOCKADDR_ARG, socklen_t*), int socket) {
  socklen_t size = sizeof(struct sockaddr_un);
  return get(socket, (struct sockaddr*)text, &size) ?: (long)size;
}

static pid_t peer_of(int socket) {
  struct ucred peer;
  return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) ?: peer.pid;
}

static void named(void) {
  const struct sockaddr_un address = {AF_UNIX, "./server"};
  const int listener = socket(AF_UNIX, SOCK_STREAM, 0);
  struct stat status;
  umask(027);
  SHOW(connect(listener, &address, sizeof address));
  SHOW(bind(listener, &address, sizeof address));
  SHOW(bind(socket(AF_UNIX, SOCK_STREAM, 0), &address, sizeof address));
  SHOW(stat("server", &status) ?: status.st_mode);
  SHOW_TEXT(name_of(getsockname, listener));
  listen(listener, 1);
  const pid_t child =
      IN_CHILD(const int client = socket(AF_UNIX, SOCK_STREAM, 0); connect(client, &address, sizeof address);
               SHOW_TEXT(name_of(getpeername, client)); SHOW(peer_of(client) == getppid()));
  status_of(child);
  const int server = accept(listener, NULL, NULL);
  SHOW(peer_of(server) == child);
  SHOW_TEXT(name_of(getpeername, server));

  const int unnamed = socket(AF_UNIX, SOCK_DGRAM, 0);
  SHOW(bind(unnamed, &address, offsetof(struct sockaddr_un, sun_path)));
  const long size = SHOW(name_of(getsockname, unnamed));
  SHOW(sendto(socket(AF_UNIX, SOCK_DGRAM, 0), "hello", 5, 0, (struct sockaddr*)text, size));
  SHOW_TEXT(read(unnamed, text, 100));
}

// Sends one descriptor `count` times, or receives up to that many.
static int pass(int socket, int descriptor, int count) {
  union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(8 * sizeof(int))];
  } control = {{CMSG_LEN(count * sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
  int* const descriptors = (int*)CMSG_DATA(&control.header);
  struct msghdr message = {NULL, 0, &(struct iovec){text, 1}, 1, &control, control.header.cmsg_len, 0};
  for (int i = 0; i < count; i++) descriptors[i] = descriptor;
  if (descriptor != -1) return sendmsg(socket, &message, 0);
  SHOW(recvmsg(socket, &message, MSG_CMSG_CLOEXEC));
  SHOW(message.msg_flags);
  SHOW(message.msg_controllen);
  return descriptors[0];
}

static void passing_files(void) {
  int sockets[2], ends[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, sockets);
  pipe(ends);
  SHOW(pass(sockets[0], 999, 1));
  SHOW(pass(sockets[0], ends[1], 3));
  close(ends[1]);
  SHOW(events_of(ends[0], 0));
  const int received = pass(sockets[1], -1, 1);
  SHOW(fcntl(received, F_GETFD));
  SHOW(write(received, "through", 7));
  SHOW_TEXT(read(ends[0], text, 100));

  // A file that is never received closes with the socket.
  SHOW(pass(sockets[0], received, 1));
  close(received);
  SHOW(events_of(ends[0], 0));
  close(sockets[1]);
  SHOW(events_of(ends[0], -1));
}

static void interfaces(void) {
  const int any = socket(AF_INET, SOCK_DGRAM, 0);
  struct ifreq requests[64];
  struct ifconf list = {0};
  SHOW(ioctl(any, SIOCGIFCONF, &list) ?: list.ifc_len);
  list.ifc_len = sizeof requests;
  list.ifc_req = requests;
  SHOW(ioctl(any, SIOCGIFCONF, &list) ?: list.ifc_len);
  show_bytes("first", (char*)requests, sizeof requests[0].ifr_name + 8);
  SHOW(ioctl(any, SIOCGIFMTU, requests) ?: requests[0].ifr_mtu);
  SHOW(strcmp(if_indextoname(if_nametoindex("lo"), text), "lo"));
  SHOW(if_nametoindex("absent"));
}

int main(void) {
  interfaces();
  tcp();
  udp();
  named();
  passing_files();
}
