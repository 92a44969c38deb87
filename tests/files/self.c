// What /proc tells a program about itself.
#include <dirent.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/eventfd.h>
#include <sys/mman.h>

#include "tests/files/show.h"

static long slurp(const char* path) {
  const int file = open(path, O_RDONLY);
  const long size = file < 0 ? -1 : read(file, text, sizeof text - 1);
  text[size < 0 ? 0 : size] = 0;
  if (file >= 0) close(file);
  return size;
}

static int count_names(const char* path) {
  DIR* const directory = opendir(path);
  int count = 0;
  while (readdir(directory)) count++;
  closedir(directory);
  return count;
}

static const char* path_of(int descriptor) {
  static char path[32];
  sprintf(path, "/dev/fd/%d", descriptor);
  return path;
}

static void descriptors(void) {
  int ends[2];
  pipe(ends);
  write(open(path_of(ends[1]), O_WRONLY), "piped", 5);
  SHOW_TEXT(slurp(path_of(ends[0])));
  SHOW_TEXT(readlink(path_of(ends[0]), text, 6));
  SHOW_TEXT(readlink(path_of(eventfd(0, 0)), text, 100));
  SHOW_TEXT(readlink(path_of(memfd_create("name", 0)), text, 100));
  const int file = make_file("file", "kept");
  unlink("file");
  SHOW_TEXT(slurp(path_of(file)));
  text[readlink(path_of(file), text, sizeof text)] = 0;
  dprintf(1, "%s\n", strrchr(text, '/'));
  SHOW(count_names("/proc/self/fd"));
  SHOW(slurp("/proc/self/fd/99"));
  SHOW(slurp("/proc/self/fd/01"));
}

static void memory(void) {
  static const char constant[] = "constant";
  const int file = open("/proc/self/mem", O_RDWR);
  SHOW(pwrite(file, "C", 1, (off_t)constant));
  SHOW_TEXT(pread(file, text, 8, (off_t)constant));
  SHOW(pread(file, text, 8, 4096));
  mmap((void*)0x10000000, 8192, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  slurp("/proc/self/maps");
  SHOW(strstr(text, "\n10000000-10002000 r-xp 00000000 00:00 0 \n") && strstr(text, "[stack]\n"));
  SHOW(strstr(text, "/self\n") - text);
  slurp("/proc/self/auxv");
  const unsigned long* entry = (unsigned long*)text;
  while (entry[0] != AT_ENTRY) entry += 2;
  SHOW(entry[1] == getauxval(AT_ENTRY));
}

static void* sleep_for_ever(void* unused) {
  pause();
  return unused;
}

static void processes(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, sleep_for_ever, NULL);
  SHOW(pthread_setname_np(thread, "sleeper"));
  SHOW(pthread_getname_np(thread, text, 16) ?: strcmp(text, "sleeper"));
  SHOW(count_names("/proc/self/task"));
  SHOW_TEXT(slurp("/proc/thread-self/comm"));
  slurp("/proc/self/status");
  SHOW(strstr(text, "Name:\tself\n") == text && strstr(text, "\nThreads:\t2\n"));

  int pid, parent, fields = 1;
  char state;
  slurp("/proc/self/stat");
  sscanf(text, "%d (self) %c %d", &pid, &state, &parent);
  for (const char* at = text; *at; at++) fields += *at == ' ';
  dprintf(1, "%d %c %d %d\n", pid == getpid(), state, parent == getppid(), fields);

  const pid_t child = IN_CHILD();
  waitid(P_PID, child, &(siginfo_t){0}, WEXITED | WNOWAIT);
  char path[32];
  sprintf(path, "/proc/%d/stat", child);
  slurp(path);
  SHOW(strstr(text, ") Z ") != NULL);
  status_of(child);
  SHOW(slurp(path));
}

int main(void) {
  close_range(3, ~0U, 0);
  descriptors();
  memory();
  processes();
  SHOW(chdir("/proc/self") ?: slurp("cmdline") > 0);
  SHOW(slurp("/proc/cpuinfo") > 0 && strstr(text, " sse2 "));
}
