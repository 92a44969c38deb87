// Descriptors, and every way to move bytes through them.
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/uio.h>

#include "tests/files/show.h"

static char big[3 << 20];

static void descriptors(void) {
  const int file = SHOW(make_file("file", "0123456789"));
  SHOW(dup(file));
  SHOW(fcntl(file, F_DUPFD_CLOEXEC, 20));
  SHOW(fcntl(20, F_GETFD));
  SHOW(dup2(20, 20));
  SHOW(dup3(20, 20, 0));
  SHOW(dup2(20, 21));
  SHOW(fcntl(21, F_GETFD));
  SHOW(dup2(99, 21));
  SHOW(dup2(file, -1));
  SHOW(fcntl(21, F_SETFL, O_APPEND | O_NONBLOCK | O_WRONLY));
  SHOW(fcntl(file, F_GETFL));
  SHOW(write(file, "!", 1));
  SHOW(lseek(20, 0, SEEK_CUR));
  SHOW(close_range(4, 20, 0));
  SHOW(close(20));
  SHOW(dup(21));
  status_of(IN_CHILD(setrlimit(RLIMIT_NOFILE, &(struct rlimit){6, 6}), SHOW(dup(0)), SHOW(dup(0)),
                     SHOW(pipe((int[2]){})), SHOW(open("never", O_CREAT | O_RDWR, 0600)), SHOW(access("never", F_OK)),
                     SHOW(dup2(0, 6))));
  close_range(3, ~0U, 0);
}

static void regular_files(void) {
  const int file = make_file("file", "0123456789");
  SHOW_TEXT(readv(file, (struct iovec[]){{text, 2}, {NULL, 0}, {text + 2, 3}}, 3));
  SHOW(pwritev(file, (struct iovec[]){{"ab", 2}, {"c", 1}}, 2, 12));
  SHOW_TEXT(read(file, text, 100));
  SHOW(pread(file, text, 1, -1));
  SHOW(lseek(file, -1, SEEK_SET));
  SHOW(lseek(file, 0, 9));
  SHOW(syscall(SYS_readv, file, text, 1025));
  SHOW(syscall(SYS_pread64, file, 8, 1, 0));
  SHOW(ftruncate(open("file", O_RDONLY), 0));
  SHOW(truncate(".", 0));
  SHOW(fallocate(file, 0, 0, 5000) ?: lseek(file, 0, SEEK_END));

  char* const pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  munmap(pages + 4096, 4096);
  SHOW(pread(file, pages, 8192, 0));

  for (size_t i = 0; i < sizeof big; i++) big[i] = (char)(i % 251);
  SHOW(pwrite(file, big, sizeof big, 1));
  char* const copy = malloc(sizeof big);
  SHOW(pread(file, copy, sizeof big, 1));
  SHOW(memcmp(big, copy, sizeof big));

  status_of(IN_CHILD(catch_signal(SIGXFSZ), setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, 100000}),
                     SHOW(pwrite(file, big, 10, 99995)), SHOW(pwrite(file, big, 10, 100000)), SHOW(signals_caught)));
}

static void copies(void) {
  const int from = make_file("from", "abcdefghij"), to = make_file("to", "");
  int first[2], second[2];
  pipe(first);
  pipe(second);
  off_t offset = 2;
  SHOW(sendfile(to, from, &offset, 3));
  SHOW(offset);
  SHOW(copy_file_range(from, NULL, to, NULL, 2, 0));
  SHOW(copy_file_range(from, &(off_t){0}, from, &(off_t){1}, 5, 0));
  SHOW(copy_file_range(from, NULL, first[1], NULL, 2, 0));
  SHOW(splice(from, NULL, first[1], NULL, 100, 0));
  SHOW(tee(first[0], second[1], 4, 0));
  SHOW(splice(first[0], NULL, to, NULL, 100, 0));
  SHOW(splice(first[0], NULL, to, NULL, 100, SPLICE_F_NONBLOCK));
  SHOW(splice(first[0], &offset, to, NULL, 100, 0));
  SHOW(splice(from, NULL, to, NULL, 100, 0));
  SHOW(vmsplice(second[1], &(struct iovec){"!", 1}, 1, 0));
  SHOW_TEXT(read(second[0], text, 100));
  SHOW_TEXT(pread(to, text, 100, 0));
  SHOW(fcntl(first[0], F_GETPIPE_SZ));
  SHOW(fcntl(first[0], F_SETPIPE_SZ, 5000));
  SHOW(sendfile(first[1], open("file", O_RDONLY), NULL, 100000));
  SHOW(fcntl(first[0], F_SETPIPE_SZ, 1));
  SHOW(pread(first[0], text, 1, 0));
}

static volatile pid_t reader_id;

static void* read_one(void* descriptor) {
  reader_id = gettid();
  return (void*)read(*(int*)descriptor, text, 1);
}

static void blocking(void) {
  int ends[2];
  pipe(ends);
  catch_signal(SIGALRM);
  ualarm(20000, 20000);
  SHOW(read(ends[0], text, 1));
  SHOW(write(ends[1], big, sizeof big));
  ualarm(0, 0);

  // Closing a descriptor does not disturb a read that is under way.
  pipe(ends);
  pthread_t reader;
  pthread_create(&reader, NULL, read_one, &ends[0]);
  while (!is_asleep(reader_id)) pause_briefly();
  close(ends[0]);
  write(ends[1], "x", 1);
  void* result;
  pthread_join(reader, &result);
  SHOW(result);
}

static void fifos(void) {
  mkfifo("fifo", 0600);
  SHOW(open("fifo", O_WRONLY | O_NONBLOCK));
  ualarm(20000, 20000);
  SHOW(open("fifo", O_RDONLY));
  ualarm(0, 0);

  // Each open returns before any byte has been written.
  mkfifo("reply", 0600);
  const pid_t child = IN_CHILD(pause_briefly(); const int out = open("fifo", O_WRONLY), in = open("reply", O_RDONLY);
                               write(out, text, read(in, text, 100)));
  const int in = open("fifo", O_RDONLY), out = open("reply", O_WRONLY);
  SHOW(write(out, "echo", 4));
  SHOW_TEXT(read(in, text, 100));
  SHOW(status_of(child));
  SHOW(read(in, text, 100));
  SHOW(fcntl(in, F_GETFL));
}

static void devices(void) {
  const char* paths[] = {"/dev/null", "/dev/zero", "/dev/full"};
  for (int i = 0; i < 3; i++) {
    const int device = open(paths[i], O_RDWR | O_CREAT | O_TRUNC, 0600);
    struct stat status;
    SHOW_TEXT(read(device, text, 3));
    SHOW(write(device, text, 3));
    SHOW(lseek(device, 5, SEEK_SET));
    SHOW(fstat(device, &status) ?: status.st_rdev);
    SHOW(isatty(device));
  }
  SHOW(read(open("/dev/urandom", O_RDONLY), big, 10000));
}

int main(void) {
  close_range(3, ~0U, 0);
  descriptors();
  regular_files();
  copies();
  blocking();
  fifos();
  devices();
}
