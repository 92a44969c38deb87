// Crashes in the way that its argument names. Tests find lines by their comments.
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT __attribute__((noipa))

int* volatile nowhere;
volatile int zero;
const int constant = 1;
unsigned char not_code[16] = {0xc3};

KEPT int inner(int* pointer) { return pointer[2]; }           // reads
KEPT int middle(int* pointer) { return inner(pointer) + 1; }  // calls inner
KEPT int outer(int* pointer) { return middle(pointer) + 1; }  // calls middle

KEPT int pong(int depth);
KEPT int ping(int depth) { return zero ? 0 : pong(depth + 1) + zero; }
KEPT int pong(int depth) { return zero ? 0 : ping(depth + 1) + zero; }
KEPT void* in_thread(void* unused) { return ping(0) ? unused : NULL; }

KEPT int huge_frame(void) {
  volatile char local[64 << 20];
  local[0] = 1;
  return local[zero];
}

KEPT void fill(char* buffer, int byte, size_t size) { memset(buffer, byte, size); }
KEPT void smash(int byte) {
  char buffer[16];
  fill(buffer, byte, 64);
}

KEPT void store(const int* place) { *(volatile int*)place = 2; }
KEPT int call(void (*function)(void)) { return function(), zero; }
KEPT int divide(int by) { return 100 / by; }
KEPT void misalign(void) { __asm__ volatile("or $8, %rsp; movaps %xmm0, -32(%rsp)"); }
KEPT void handler(int signal) { zero = outer(nowhere) + signal; }
KEPT int compare(const void* left, const void* right) { return outer(nowhere) + (left < right); }
KEPT void check(int value) { assert(value); }                       // asserts
KEPT void release(void* memory) { free(memory), zero = 0; }         // frees
KEPT size_t measure(const char* text) { return strlen(text) + 1; }  // measures

KEPT __attribute__((optimize("stack-protector-all"))) void smash_canary(void) {
  char buffer[16];
  fill(buffer, 'A', 32);
}

int main(int argc, char** argv) {
  const char* how = argv[argc - 1];
  if (!strcmp(how, "null")) outer(nowhere);  // calls outer
  if (!strcmp(how, "constant")) store(&constant);
  if (!strcmp(how, "recursion")) ping(0);
  if (!strcmp(how, "huge")) huge_frame();
  if (!strcmp(how, "smash")) smash('A');
  if (!strcmp(how, "smash-zero")) smash(0);
  if (!strcmp(how, "data")) call((void (*)(void))not_code);
  if (!strcmp(how, "null-call")) call(NULL);
  if (!strcmp(how, "divide")) divide(zero);
  if (!strcmp(how, "misalign")) misalign();
  if (!strcmp(how, "qsort")) qsort(not_code, 2, 1, compare);
  if (!strcmp(how, "handler")) signal(SIGFPE, handler), divide(zero);
  if (!strcmp(how, "trap")) __builtin_trap();
  if (!strcmp(how, "assert")) check(zero);
  if (!strcmp(how, "canary")) smash_canary();
  if (!strcmp(how, "strlen")) measure(NULL);
  if (!strcmp(how, "double-free")) {
    void* const memory = malloc(1);
    release(memory), release(memory);
  }
  for (int i = 0; !strcmp(how, "children") && i < 20; ++i, wait(NULL)) {
    if (fork() == 0) outer(nowhere);
  }
  if (!strcmp(how, "thread")) {
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
  }
  return 0;
}
