// Something of everything to debug. The first argument chooses what it does.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

int counter;
char line[64];
struct {
  char name[8];
  int* balance;
} account = {"", &counter};
__thread int own = 5;

void mark(int place) { (void)place; }

int square(int n) {
  int result = n * n;
  return result;
}

double scale(double x, const char* text) { return x * (double)strlen(text); }

void sum(long rounds) {
  int total = 0;
  for (long i = 0; i < rounds; ++i) {
    total += square((int)i & 1023);
    counter = total;
  }
  printf("total %d\n", total);
  fflush(stdout);
  mark(total);
}

void rename_account(const char* name) {
  for (int i = 0; name[i]; ++i) ((char*)&account)[i] = name[i];
}

void crash(void) {
  rename_account("far too long");
  printf("renamed\n");
  *account.balance += 1;
}

void* work(void* argument) {
  own = (int)(long)argument;
  pthread_setname_np(pthread_self(), own == 1 ? "<one>" : "two");
  mark(own);
  __atomic_add_fetch(&counter, own, __ATOMIC_SEQ_CST);
  return NULL;
}

void threads(void) {
  pthread_t ids[2];
  for (long i = 0; i < 2; ++i) pthread_create(&ids[i], NULL, work, (void*)(i + 1));
  for (int i = 0; i < 2; ++i) pthread_join(ids[i], NULL);
  mark(0);
}

void handle(int signal) { counter += signal; }

void signals(void) {
  signal(SIGUSR1, handle);
  signal(SIGUSR2, handle);
  signal(SIGALRM, handle);
  raise(SIGUSR1);
  raise(SIGALRM);
  raise(SIGUSR1);
  mark(0);
  printf("handled %d\n", counter);
}

void forks(char* program) {
  if (fork() == 0) {
    mark(1);
    execl(program, program, "sum", "3", NULL);
  }
  int status = 0;
  wait(&status);
  counter = 9;
  mark(2);
}

void vectors(void) {
  static const int lanes[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  int stored[8];
  long double top;
  __asm__ volatile(
      "vmovdqu %2, %%ymm3; fldz; fldpi; .globl filled_up; filled_up: vmovdqu %%ymm3, %0; fstpt %1; fstp %%st"
      : "=m"(stored), "=m"(top)
      : "m"(lanes)
      : "xmm3");
  printf("lanes %d %d, top %.2Lf\n", stored[0], stored[7], top);
}

#ifndef WITHOUT_LIBRARIES
void library(const char* path) {
  int (*const triple)(int) = (int (*)(int))dlsym(dlopen(path, RTLD_NOW), "triple");
  errno = EDOM;
  printf("tripled %d\n", triple(14));
}
#endif

void echo(int argc, char** argv) {
  for (int i = 2; i < argc; ++i) printf("[%s]", argv[i]);
  printf(" %s\n", getenv("GREETING") ?: "unset");
  fflush(stdout);
  if (read(STDIN_FILENO, line, sizeof line - 1) > 0) printf("read %s", line);
}

// It takes keys one at a time, as a game does.
void keys(void) {
  struct termios modes;
  tcgetattr(STDIN_FILENO, &modes);
  modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
  tcsetattr(STDIN_FILENO, TCSANOW, &modes);
  mark(0);
  puts("press a key");
  printf("pressed %c\n", getchar());
}

void spin(void) {
  puts("spinning");
  fflush(stdout);
  while (!counter) continue;
}

int main(int argc, char** argv) {
  const char* const task = argc > 1 ? argv[1] : "sum";
  if (!strcmp(task, "sum")) sum(argc > 2 ? atol(argv[2]) : 5);
  if (!strcmp(task, "crash")) crash();
  if (!strcmp(task, "threads")) threads();
  if (!strcmp(task, "signals")) signals();
  if (!strcmp(task, "forks")) forks(argv[0]);
  if (!strcmp(task, "vectors")) vectors();
#ifndef WITHOUT_LIBRARIES
  if (!strcmp(task, "library")) library(argv[2]);
#endif
  if (!strcmp(task, "echo")) echo(argc, argv);
  if (!strcmp(task, "keys")) keys();
  if (!strcmp(task, "spin")) spin();
  return 3;
}
