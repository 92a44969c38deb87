// Programs for the playground's tests. The first argument picks one.
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

volatile long counter;
char typed[16];
int* pointer;

// A name that would be markup, if a page let it.
__asm__(
    ".text\n\"<img src=x onerror=alert(1)>\": ret\n.type \"<img src=x onerror=alert(1)>\", @function\n"
    "markup: jmp \"<img src=x onerror=alert(1)>\"");
void markup(void);

static int factorial(int n) {
  int rest = n < 2 ? 1 : factorial(n - 1);
  return n * rest;
}

static void spin(long turns) {
  while (turns-- != 0) counter++;
}

static void ask(void) {
  char name[8];
  short grid[3][4] = {{0}};
  size_t too_many = 64;
  (void)!read(0, name, too_many + grid[0][0]);
}

static void smash_early(void) {
  long words[1];
  for (counter = 0; counter < 3; counter++) words[counter] = 1;
  spin(1000000);
}

static void* count(void* turns) {
  spin((long)turns);
  return NULL;
}

static void fill_for_ever(void) {
  static char bytes[32 << 20];
  for (;;) {
    char* start = bytes;
    size_t size = sizeof bytes;
    __asm__ volatile("rep stosb" : "+D"(start), "+c"(size) : "a"(1) : "memory");
  }
}

static void handle(int number) { spin(number); }

static void forget(void) { pointer = NULL; }

static void touch_pages(void) {
  char* pages = mmap((void*)0x10000000, 3 * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  pages[0] = 1;
  counter = pages[2 * 4096];
  munmap(pages, 3 * 4096);
  mmap(pages, 3 * 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

int main(int argc, char** argv) {
  const char* lesson = argc > 1 ? argv[1] : "";
  if (!strcmp(lesson, "factorial")) return factorial(4);
  if (!strcmp(lesson, "forever")) spin(-1);
  if (!strcmp(lesson, "fill")) fill_for_ever();
  if (!strcmp(lesson, "ask")) ask();
  if (!strcmp(lesson, "smash")) smash_early();
  if (!strcmp(lesson, "pages")) touch_pages();
  for (int i = 0; i < 30000 && !strcmp(lesson, "storm"); i++) getppid();
  if (!strcmp(lesson, "signal") && signal(SIGUSR1, handle) != SIG_ERR) raise(SIGUSR1);
  if (!strcmp(lesson, "nap")) sleep(2);
  if (!strcmp(lesson, "assert")) assert(argc == 0);
  if (!strcmp(lesson, "echo")) printf("got %s", fgets(typed, sizeof typed, stdin));
  if (!strcmp(lesson, "null")) {
    forget();
    return *pointer;
  }
  if (!strcmp(lesson, "markup")) {
    puts("<b>bold</b> \033]8;;javascript:alert(1)\033\\link\033]8;;\033\\");
    markup();
  }
  if (!strcmp(lesson, "family")) {
    pthread_t thread;
    pthread_create(&thread, NULL, count, (void*)5000);
    if (fork() == 0) execl("/proc/self/exe", "child", "factorial", NULL);
    pthread_join(thread, NULL);
    int status;
    wait(&status);
    printf("%ld %d\n", counter, WEXITSTATUS(status));
  }
  return 0;
}
