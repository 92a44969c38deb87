// Crashes well after the mistake that the first argument chooses.
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define NAMED __attribute__((noipa))

struct account {
  char name[40];
  long* balance;
  int shares;
  void (*notify)(void);
};

long cash = 100;
int position = 1;
long* forgotten;

NAMED void greet(void) {}
NAMED void close_account(struct account* account) { account->balance = 0; }
NAMED void sell_all(struct account* account) { account->shares -= 3; }
NAMED void scribble(struct account* account) { account->notify = (void (*)(void))0x1234; }
NAMED void rename_account(struct account* account, const char* name) {
  for (volatile char* to = account->name; *name != 0;) *to++ = *name++;
}
NAMED void lose_count(void) { position *= 1 << 28; }

NAMED long report(const struct account* account, int at) {
  account->notify();
  return account->balance[at - 1] / account->shares;
}

int main(int argc, char** argv) {
  const char* const mistake = argv[argc - 1];
  struct account* const account = malloc(sizeof *account);
  *account = (struct account){"first", &cash, 3, greet};
  if (strcmp(mistake, "null") == 0 || strcmp(mistake, "child") == 0) close_account(account);
  if (strcmp(mistake, "divide") == 0) sell_all(account);
  if (strcmp(mistake, "jump") == 0) scribble(account);
  if (strcmp(mistake, "name") == 0) rename_account(account, "a name that is longer than its forty bytes allow");
  if (strcmp(mistake, "index") == 0) lose_count();
  if (strcmp(mistake, "unset") == 0) account->balance = forgotten;
  if (strcmp(mistake, "input") == 0 && read(0, account, sizeof account->name + 8) < 0) return 1;
  for (volatile int i = 0; i < 10000; ++i) continue;
  if (strcmp(mistake, "child") == 0 && fork() != 0) return wait(0) < 0;
  struct account copy;
  memcpy(&copy, account, sizeof copy + argc - 2);
  return (int)report(&copy, position);
}
