// Leaves functions in every way there is. Its argument says which.
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define KEPT extern "C" __attribute__((noipa))

int counter[2];
thread_local int own_counter;
jmp_buf landing;

KEPT int twice(int n) { return 2 * n; }
KEPT int tail(int n) { return twice(n + 1); }
KEPT void leap() { longjmp(landing, 1); }
KEPT void handler(int) { counter[1]++; }
KEPT void* worker(void*) {
  counter[0] = twice(4);
  return nullptr;
}
KEPT void take_input() {
  char buffer[8];
  char* volatile hidden = buffer;
  counter[0] = read(0, hidden, 64);
}

namespace space {
__attribute__((noipa)) void thrower(double value) { throw value; }

template <class T>
__attribute__((noipa)) T same(T value) {
  return value;
}
}  // namespace space

int main(int, char** argv) {
  const auto asks = [argv](const char* word) __attribute__((always_inline)) { return strcmp(argv[1], word) == 0; };
  if (asks("tail")) tail(1);
  if (asks("longjmp") && setjmp(landing) == 0) leap();
  if (asks("signal") && signal(SIGUSR1, handler) != SIG_ERR) raise(SIGUSR1);
  if (asks("read") && read(0, counter, sizeof counter) < 0) return 1;
  if (asks("templates")) own_counter = space::same(5) + space::same('x');
  if (asks("smash")) take_input();
  if (asks("fork") && fork() == 0) _exit(twice(3));
  if (pthread_t thread; asks("thread") && pthread_create(&thread, nullptr, worker, nullptr) == 0)
    pthread_join(thread, nullptr);
  if (asks("loop")) {
    for (int i = 0; i < 1'000'000; ++i) twice(i);
  }
  try {
    if (asks("throw")) space::thrower(1.5);
  } catch (double) {
    counter[0] = 1;
  }
  return twice(0);
}
