// An exercise in the manner of a bomb lab. It is built without symbols, and has four locks to pick with a debugger.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE* input;

static void sound_alarm(void) {
  puts("ALARM");
  exit(8);
}

static const char* next_line(void) {
  static char line[80];
  if (!fgets(line, sizeof line, input)) sound_alarm();
  line[strcspn(line, "\n")] = '\0';
  return line;
}

// The password is in no file: it exists only while it is compared.
static void open_first_lock(const char* guess) {
  char password[] = "rvbsua!mboufso";
  for (char* letter = password; *letter; ++letter) --*letter;
  if (strcmp(guess, password) != 0) sound_alarm();
}

static int tangle(int n) { return n < 2 ? n + 3 : 2 * tangle(n - 1) + tangle(n - 2); }

static void open_second_lock(const char* guess) {
  int number = 0;
  if (sscanf(guess, "%d", &number) != 1 || number != tangle(9)) sound_alarm();
}

static struct Node {
  long value;
  struct Node* next;
} nodes[] = {{412, &nodes[2]}, {77, NULL}, {903, &nodes[1]}};

static void open_third_lock(const char* guess) {
  for (const struct Node* node = nodes; node; node = node->next) {
    if (strtol(guess, (char**)&guess, 10) != node->value) sound_alarm();
  }
}

// It notices a breakpoint that has been written into its code.
static void open_fourth_lock(const char* guess) {
  if (*(volatile unsigned char*)open_fourth_lock == 0xcc || strlen(guess) != 5) sound_alarm();
}

int main(int argc, char** argv) {
  void (*const locks[])(const char*) = {open_first_lock, open_second_lock, open_third_lock, open_fourth_lock};
  input = argc > 1 ? fopen(argv[1], "r") : stdin;
  for (int i = 0; input && i < 4; ++i) {
    locks[i](next_line());
    printf("Lock %d is open.\n", i + 1);
    fflush(stdout);
  }
  return !input;
}
