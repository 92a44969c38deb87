// Checks /proc/self/exe and cmdline, re-execution with a chosen argv[0], script interpreters, and the errors of execve.
#include <stdlib.h>
#include <sys/stat.h>

#include "probe.h"

static void run(const char* what, const char* path) {
  char *args[] = {"chosen-name", "two words", "", 0}, *env[] = {"PROBE_CHILD=1", 0};
  pid_t pid = fork();
  if (!pid) {
    okay("  execve", execve(path, args, env));
    _exit(1);
  }
  reap(what, pid);
}

int main(int argc, char** argv) {
  setvbuf(stdout, 0, _IOLBF, 0);
  char buf[4096] = {0};
  if (getenv("PROBE_CHILD")) {
    for (int i = 0; i < argc; i++) printf("  argv[%d]=<%s>\n", i, argv[i]);
    printf("  cmdline bytes: %zd\n", read(open("/proc/self/cmdline", O_RDONLY), buf, sizeof buf));
    return 5;
  }
  readlink("/proc/self/exe", buf, sizeof buf - 1);
  struct stat a, b;
  yes("/proc/self/exe is this program", buf[0] == '/' && !stat(buf, &a) && !stat(argv[0], &b) && a.st_ino == b.st_ino);
  char two[2];
  show("readlink into two bytes", readlink("/proc/self/exe", two, 2));
  run("re-exec", "/proc/self/exe");
  unlink("interp.tmp");
  symlink(buf, "interp.tmp");
  put_file("script.tmp", "#! ./interp.tmp  -a -b  \nignored\n", 0755);
  run("script", "./script.tmp");
  put_file("script.tmp", "plain text\n", 0755);
  run("no interpreter line", "./script.tmp");
  put_file("script.tmp", "#!./absent.tmp\n", 0755);
  run("missing interpreter", "./script.tmp");
  put_file("script.tmp", "#!./interp.tmp\n", 0644);
  run("no execute bit", "./script.tmp");
  unlink("script.tmp");
  unlink("interp.tmp");
  return 0;
}
