// Checks that a static position-independent executable is relocated and gets a correct initial stack and auxiliary
// vector.
#include <elf.h>
#include <sys/auxv.h>

#include "probe.h"

extern Elf64_Ehdr __ehdr_start;
extern char _start[], **environ;
static int order;
static const char* volatile words[] = {"alpha", "beta"};
static __thread volatile int tls_value = 41;
__attribute__((constructor(101))) static void first(void) { order = order * 10 + 1; }
__attribute__((constructor(102))) static void second(void) { order = order * 10 + 2; }
static int chosen(void) { return 7; }
static void* choose(void) { return chosen; }
int indirect(void) __attribute__((ifunc("choose")));

int main(int argc, char** argv) {
  setvbuf(stdout, 0, _IOLBF, 0);
  char* base = (char*)&__ehdr_start;
  printf("relocated words %s %s, constructors %d, ifunc %d, tls %d\n", words[0], words[1], order, indirect(),
         tls_value + 1);
  yes("loaded at a non-zero page boundary", __ehdr_start.e_type == ET_DYN && base && (long)base % PAGE == 0);
  yes("AT_PHDR points at the program headers", getauxval(AT_PHDR) == (long)base + __ehdr_start.e_phoff);
  yes("AT_PHNUM matches", getauxval(AT_PHNUM) == __ehdr_start.e_phnum);
  yes("AT_ENTRY is _start", getauxval(AT_ENTRY) == (long)_start);
  printf("AT_PHENT %lu AT_PAGESZ %lu AT_CLKTCK %lu AT_BASE %lu AT_SECURE %lu\n", getauxval(AT_PHENT),
         getauxval(AT_PAGESZ), getauxval(AT_CLKTCK), getauxval(AT_BASE), getauxval(AT_SECURE));
  char *platform = (char*)getauxval(AT_PLATFORM), *random = (char*)getauxval(AT_RANDOM),
       *execfn = (char*)getauxval(AT_EXECFN);
  printf("AT_PLATFORM %s\n", platform ? platform : "(missing)");
  yes("AT_RANDOM holds non-zero bytes", random && !all_are(random, 16, 0));
  yes("AT_EXECFN names a file", execfn && access(execfn, F_OK) == 0);
  yes("AT_UID and AT_EGID match", getauxval(AT_UID) == getuid() && getauxval(AT_EGID) == getegid());
  yes("argc sits on a 16-byte boundary", (long)(argv - 1) % 16 == 0 && (long)argv[-1] == argc);
  yes("environment follows the arguments", environ == argv + argc + 1);
  return 0;
}
