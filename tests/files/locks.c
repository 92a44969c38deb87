// Record locks and flock, between processes and between open files.
#include <sys/file.h>
#include <sys/mman.h>

#include "tests/files/show.h"

static int lock(int file, int command, short type, off_t start, off_t size) {
  return fcntl(file, command, &(struct flock){.l_type = type, .l_start = start, .l_len = size});
}

// What another process finds at each of the first bytes.
static void survey(int file) {
  const pid_t parent = getpid();
  status_of(IN_CHILD(for (int byte = 0; byte < 12; byte++) {
    struct flock found = {.l_type = F_WRLCK, .l_start = byte, .l_len = 1};
    fcntl(file, F_GETLK, &found);
    dprintf(1, "%d:%ld+%ld%s ", found.l_type, found.l_start, found.l_len,
            found.l_pid == parent ? "p"
            : found.l_pid         ? "o"
                                  : "");
  }));
  dprintf(1, "\n");
}

static void ranges(int file) {
  SHOW(lock(file, F_SETLK, F_WRLCK, 1, 8));
  SHOW(lock(file, F_SETLK, F_RDLCK, 3, 2));
  SHOW(lock(file, F_SETLK, F_UNLCK, 7, -1));
  survey(file);
  SHOW(lock(file, F_SETLK, F_WRLCK, 9, 0));
  SHOW(lock(file, F_SETLK, F_RDLCK, 5, 1));
  survey(file);
  status_of(IN_CHILD(SHOW(lock(file, F_SETLK, F_RDLCK, 3, 4)), SHOW(lock(file, F_SETLK, F_RDLCK, 2, 1)), close(file)));
  survey(file);
  SHOW(lock(file, F_SETLK, F_WRLCK, -1, 1));
  SHOW(lock(file, F_SETLK, 7, 0, 1));
  SHOW(lock(file, F_SETLK, F_WRLCK, 0x7fffffffffffffff, 2));
  close(dup(file));
  survey(file);
}

static void open_file_locks(void) {
  const int one = open("file", O_RDWR), other = open("file", O_RDONLY);
  SHOW(lock(other, F_SETLK, F_WRLCK, 0, 1));
  SHOW(lock(one, F_OFD_SETLK, F_WRLCK, 2, 2));
  SHOW(lock(other, F_OFD_SETLK, F_RDLCK, 3, 2));
  SHOW(lock(one, F_SETLK, F_RDLCK, 3, 2));
  close(dup(one));
  survey(other);
  SHOW(flock(one, LOCK_SH));
  SHOW(flock(other, LOCK_EX | LOCK_NB));
  SHOW(flock(other, LOCK_SH | LOCK_NB));
  close(one);
  SHOW(flock(other, LOCK_EX | LOCK_NB));
  SHOW(flock(other, 0));
  survey(other);
  close(other);
}

static void waiting(int file) {
  lock(file, F_SETLK, F_WRLCK, 0, 1);
  const pid_t child = IN_CHILD(lock(file, F_SETLK, F_WRLCK, 1, 1), _exit(lock(file, F_SETLKW, F_WRLCK, 0, 1) ? 1 : 7));
  while (!is_asleep(child)) pause_briefly();
  SHOW(lock(file, F_SETLKW, F_WRLCK, 1, 1));
  lock(file, F_SETLK, F_UNLCK, 0, 0);
  SHOW(status_of(child));

  flock(file, LOCK_EX);
  const pid_t waiter = IN_CHILD(SHOW(flock(open("file", O_RDONLY), LOCK_SH)));
  while (!is_asleep(waiter)) pause_briefly();
  dprintf(1, "unlocking\n");
  flock(file, LOCK_UN);
  status_of(waiter);
}

int main(void) {
  const int file = make_file("file", "0123456789");
  ranges(file);
  ranges(memfd_create("memory", 0));
  open_file_locks();
  waiting(file);
}
