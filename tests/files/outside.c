// The guest's half of tests that involve the host: one action, chosen by the arguments.
#include <netinet/in.h>
#include <pthread.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "tests/files/show.h"

// A name that starts with '@' is abstract.
static int use_address(int (*call)(int, __CONST_SOCKADDR_ARG, socklen_t), const char* name) {
  struct sockaddr_un address = {AF_UNIX};
  strcpy(address.sun_path, name);
  if (name[0] == '@') address.sun_path[0] = 0;
  const int descriptor = socket(AF_UNIX, SOCK_STREAM, 0);
  if (call(descriptor, &address, offsetof(struct sockaddr_un, sun_path) + strlen(name))) return -1;
  return call == bind ? listen(descriptor, 1) : 0;
}

static void* speak_later(void* unused) {
  pause_briefly();
  dprintf(1, "other thread ran\n");
  return unused;
}

// Tells the host that it is its turn, and waits until it has had it.
static void take_turns(void) {
  close(open("turn", O_WRONLY));
  close(open("back", O_RDONLY));
}

static void act(const char* action, const char* path) {
  if (!strcmp(action, "bind")) show("bind", use_address(bind, path));
  if (!strcmp(action, "connect")) show("connect", use_address(connect, path));
  if (!strcmp(action, "internet")) show("internet", socket(AF_INET, SOCK_STREAM, 0) < 0 ? -1 : 0);
  if (!strcmp(action, "nonblocking")) show("nonblocking", fcntl(0, F_SETFL, O_NONBLOCK) ?: read(0, text, 1));
  if (!strcmp(action, "read beside a thread")) {
    pthread_create(&(pthread_t){0}, NULL, speak_later, NULL);
    show("read", read(0, text, 100));
  }
  if (!strcmp(action, "map")) {
    volatile char* const bytes = mmap(NULL, 3 * 4096, PROT_READ | PROT_WRITE, MAP_SHARED, open(path, O_RDWR), 0);
    bytes[0] = bytes[4096] = 'g';
    take_turns();
    show("first page", bytes[1]);
    show("page that was in use", bytes[4096]);
    pwrite(open(path, O_WRONLY), "!", 1, 4096);
    show("once it is back", bytes[4096]);
    show("page that was not", bytes[2 * 4096]);
  }
}

int main(int count, char** words) {
  for (int i = 1; i + 1 < count; i += 2) act(words[i], words[i + 1]);
}
