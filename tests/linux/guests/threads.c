// Threads, and the futexes that they wait on.
#include <linux/futex.h>

#include "check.h"

static long futex(void* word, int operation, int value, void* timeout, void* other, int third) {
  return syscall(SYS_futex, word, operation, value, timeout, other, third);
}

static volatile pid_t sleeper;
static int word, other_word;
static pthread_mutex_t lock;

static pthread_t start_sleeper(void* (*body)(void*)) {
  sleeper = 0;
  pthread_t thread = start_thread(body, NULL);
  while (!sleeper) continue;
  await_state(sleeper, 'S');
  return thread;
}

static void* outlive(void* main_thread) {
  join((pthread_t)main_thread);
  CHECK_EQ(kill(getpid(), 0), 0);
  exit(6);
}

CASE(a_process_outlives_its_main_thread) {
  CHECK_EQ(status_of(CHILD(start_thread(outlive, (void*)pthread_self()); pthread_exit(NULL))), 6 << 8);
}

static void* spin(void* counter) {
  for (;;) ++*(volatile long*)counter;
}

CASE(a_stop_holds_every_thread) {
  volatile long* counter = (long*)map_pages(1, MAP_SHARED);
  pid_t child = CHILD(start_thread(spin, (void*)counter); pause());
  while (*counter == 0) continue;
  kill(child, SIGSTOP);
  waitpid(child, NULL, WUNTRACED);
  long stopped_at = *counter;
  usleep(10000);
  CHECK_EQ(*counter, stopped_at);
  kill(child, SIGCONT);
  while (*counter == stopped_at) continue;
  kill(child, SIGTERM);
  CHECK_EQ(status_of(child), SIGTERM);
}

static void* read_for_ever(void* unused) {
  int ends[2];
  CHECK_EQ(pipe(ends), 0);
  sleeper = gettid();
  return (void*)read(ends[0], &unused, 1);
}

CASE(a_blocked_thread_can_be_cancelled) {
  pthread_t thread = start_sleeper(read_for_ever);
  pthread_cancel(thread);
  CHECK_EQ(join(thread), PTHREAD_CANCELED);
}

CASE(a_shared_futex_is_found_at_any_address) {
  int file = memfd_create("futex", 0);
  CHECK_EQ(ftruncate(file, PAGE), 0);
  int* first = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  int* second = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  pid_t child = CHILD(CHECK_EQ(futex(first, FUTEX_WAIT, 0, NULL, NULL, 0), 0));
  await_state(child, 'S');
  CHECK_EQ(futex(first, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0), 0);
  CHECK_EQ(futex(second, FUTEX_WAKE, 1, NULL, NULL, 0), 1);
  CHECK_EQ(status_of(child), 0);
}

static void make_lock(pthread_mutex_t* mutex, int protocol, int robustness) {
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_setprotocol(&kind, protocol);
  pthread_mutexattr_setrobust(&kind, robustness);
  pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
  CHECK_EQ(pthread_mutex_init(mutex, &kind), 0);
}

static void* count_under_lock(void* unused) {
  for (int i = 0; i < 200; i++) {
    CHECK_EQ(pthread_mutex_lock(&lock), 0);
    int seen = word;
    sched_yield();
    word = seen + 1;
    CHECK_EQ(pthread_mutex_unlock(&lock), 0);
  }
  return unused;
}

CASE(a_priority_inheriting_lock_excludes) {
  make_lock(&lock, PTHREAD_PRIO_INHERIT, PTHREAD_MUTEX_STALLED);
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) threads[i] = start_thread(count_under_lock, NULL);
  for (int i = 0; i < 4; i++) join(threads[i]);
  CHECK_EQ(word, 800);
}

CASE(the_errors_of_priority_inheriting_locks) {
  CHECK_FAILS(futex(&word, FUTEX_UNLOCK_PI, 0, NULL, NULL, 0), EPERM);
  CHECK_EQ(futex(&word, FUTEX_LOCK_PI, 0, NULL, NULL, 0), 0);
  CHECK_EQ(word, gettid());
  CHECK_FAILS(futex(&word, FUTEX_LOCK_PI, 0, NULL, NULL, 0), EDEADLK);
  other_word = getppid();
  CHECK_FAILS(futex(&other_word, FUTEX_TRYLOCK_PI, 0, NULL, NULL, 0), EAGAIN);
  CHECK_FAILS(futex(&other_word, FUTEX_LOCK_PI, 0, &(struct timespec){1, 0}, NULL, 0), ETIMEDOUT);
}

CASE(a_killed_owner_passes_its_robust_lock_on) {
  for (int protocol = PTHREAD_PRIO_NONE; protocol <= PTHREAD_PRIO_INHERIT; protocol++) {
    pthread_mutex_t* shared = (pthread_mutex_t*)map_pages(1, MAP_SHARED);
    make_lock(shared, protocol, PTHREAD_MUTEX_ROBUST);
    pid_t owner = CHILD(pthread_mutex_lock(shared); pause());
    await_state(owner, 'S');
    pid_t heir = CHILD(CHECK_EQ(pthread_mutex_lock(shared), EOWNERDEAD));
    await_state(heir, 'S');
    kill(owner, SIGKILL);
    CHECK_EQ(status_of(heir), 0);
  }
}

static void* wait_to_be_requeued(void* unused) {
  sleeper = gettid();
  CHECK_EQ(futex(&word, FUTEX_WAIT_REQUEUE_PI, 0, NULL, &other_word, 0), 0);
  CHECK_EQ(other_word & FUTEX_TID_MASK, gettid());
  return unused;
}

CASE(a_waiter_can_be_requeued_to_a_lock) {
  other_word = gettid();
  pthread_t thread = start_sleeper(wait_to_be_requeued);
  CHECK_EQ(futex(&word, FUTEX_CMP_REQUEUE_PI, 1, (void*)1, &other_word, 0), 1);
  CHECK_EQ(futex(&other_word, FUTEX_UNLOCK_PI, 0, NULL, NULL, 0), 0);
  join(thread);
}

static void* wait_on_both(void* unused) {
  struct futex_waitv both[] = {{.uaddr = (long)&word, .flags = FUTEX_32},
                               {.uaddr = (long)&other_word, .flags = FUTEX_32}};
  sleeper = gettid();
  return (void*)syscall(SYS_futex_waitv, both, 2, 0, unused, 0);
}

CASE(waitv_says_which_futex_woke_it) {
  pthread_t thread = start_sleeper(wait_on_both);
  CHECK_EQ(futex(&other_word, FUTEX_WAKE, 1, NULL, NULL, 0), 1);
  CHECK_EQ(join(thread), 1);
  CHECK_EQ(futex(&word, FUTEX_WAKE, 1, NULL, NULL, 0), 0);
}

static void do_nothing(int number, siginfo_t* info, void* context) {}

CASE(an_interrupted_waiter_leaves_the_queue) {
  handle(SIGALRM, do_nothing, SA_RESTART);
  ualarm(2000, 2000);
  CHECK_FAILS(futex(&word, FUTEX_WAIT, 0, &(struct timespec){60, 0}, NULL, 0), EINTR);
  CHECK_EQ(futex(&word, FUTEX_WAKE, 1, NULL, NULL, 0), 0);
}

static void* meet(void* barrier) { return (void*)(long)pthread_barrier_wait(barrier); }

CASE(two_thousand_threads_live_at_once) {
  static pthread_t threads[2000];
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, NULL, 2000);
  for (int i = 0; i < 2000; i++) threads[i] = start_thread(meet, &barrier);
  long serial = 0;
  for (int i = 0; i < 2000; i++) serial += join(threads[i]) == PTHREAD_BARRIER_SERIAL_THREAD;
  CHECK_EQ(serial, 1);
}
