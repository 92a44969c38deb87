// Mappings beyond what the probes try, and System V IPC.
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/uio.h>

#include "check.h"

static int read_in_child(const volatile char* byte) { return status_of(CHILD(_exit(*byte))); }

CASE(an_absurd_allocation_fails) {
  CHECK_FAILS(mmap(NULL, 1L << 45, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), ENOMEM);
}

CASE(limits_on_address_space_and_data) {
  setrlimit(RLIMIT_DATA, &(struct rlimit){16 << 20, 16 << 20});
  CHECK_EQ(malloc(32 << 20), NULL);
  char* reserved = mmap(NULL, 32 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK_FAILS(mprotect(reserved, 32 << 20, PROT_WRITE), ENOMEM);
  setrlimit(RLIMIT_AS, &(struct rlimit){64 << 20, 64 << 20});
  CHECK_FAILS(mmap(NULL, 32 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), ENOMEM);
}

CASE(mprotect_stops_at_a_hole) {
  char* pages = map_pages(3, MAP_PRIVATE);
  munmap(pages + PAGE, PAGE);
  CHECK_FAILS(mprotect(pages, 3 * PAGE, PROT_NONE), ENOMEM);
  CHECK_EQ(read_in_child(pages), SIGSEGV);
  CHECK_EQ(read_in_child(pages + 2 * PAGE), 0);
}

CASE(a_file_opened_to_read_never_becomes_writable) {
  char* file = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, open("/proc/self/exe", O_RDONLY), 0);
  CHECK_FAILS(mprotect(file, PAGE, PROT_WRITE), EACCES);
  CHECK_FAILS(madvise(file, PAGE, MADV_REMOVE), EACCES);
}

CASE(advice_about_fork) {
  char* pages = memset(map_pages(2, MAP_PRIVATE), 1, 2 * PAGE);
  CHECK_EQ(madvise(pages, PAGE, MADV_WIPEONFORK), 0);
  CHECK_EQ(madvise(pages + PAGE, PAGE, MADV_DONTFORK), 0);
  CHECK_EQ(read_in_child(pages), 0);
  CHECK_EQ(read_in_child(pages + PAGE), SIGSEGV);
  CHECK_EQ(pages[0], 1);
}

CASE(shared_pages_outlast_dontneed_but_not_remove) {
  volatile char* page = memset(map_pages(1, MAP_SHARED), 1, PAGE);
  madvise((char*)page, PAGE, MADV_DONTNEED);
  CHECK_EQ(*page, 1);
  CHECK_EQ(madvise((char*)page, PAGE, MADV_REMOVE), 0);
  CHECK_EQ(*page, 0);
}

CASE(mremap_to_a_chosen_place) {
  char *source = memset(map_pages(2, MAP_PRIVATE), 1, 2 * PAGE), *target = map_pages(4, MAP_PRIVATE);
  CHECK_FAILS(mremap(source, 2 * PAGE, 2 * PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, source + PAGE), EINVAL);
  CHECK_EQ(mremap(source, 2 * PAGE, 3 * PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, target), target);
  CHECK(target[PAGE] == 1 && target[2 * PAGE] == 0 && read_in_child(source) == SIGSEGV);
  char* moved = mremap(target, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_DONTUNMAP, NULL);
  CHECK(moved[0] == 1 && target[0] == 0);
}

CASE(mremap_can_alias_shared_memory) {
  volatile char *first = map_pages(1, MAP_SHARED), *second = mremap((char*)first, 0, PAGE, MREMAP_MAYMOVE);
  *first = 7;
  CHECK(first != second && *second == 7);
}

CASE(mincore_sees_touched_pages) {
  char* pages = map_pages(2, MAP_PRIVATE);
  unsigned char resident[2];
  pages[PAGE] = 1;
  CHECK_EQ(mincore(pages, 2 * PAGE, resident), 0);
  CHECK(resident[0] == 0 && resident[1] == 1);
  munmap(pages, PAGE);
  CHECK_FAILS(mincore(pages, PAGE, resident), ENOMEM);
  CHECK_FAILS(msync(pages, PAGE, MS_SYNC), ENOMEM);
}

CASE(locked_pages_cannot_be_dropped) {
  char* page = map_pages(1, MAP_PRIVATE);
  CHECK_EQ(mlock(page + 1, 1), 0);
  CHECK_FAILS(madvise(page, PAGE, MADV_DONTNEED), EINVAL);
  CHECK_EQ(munlock(page, PAGE), 0);
  CHECK_EQ(madvise(page, PAGE, MADV_DONTNEED), 0);
}

CASE(a_childs_memory_can_be_read_and_written) {
  char *page = map_pages(2, MAP_PRIVATE), byte = 9, copy[2 * PAGE];
  munmap(page + PAGE, PAGE);
  pid_t child = CHILD(alarm(60); pause());
  CHECK_EQ(process_vm_writev(child, &(struct iovec){&byte, 1}, 1, &(struct iovec){page, 1}, 1, 0), 1);
  CHECK_EQ(process_vm_readv(child, &(struct iovec){copy, 2 * PAGE}, 1, &(struct iovec){page, 2 * PAGE}, 1, 0), PAGE);
  CHECK(copy[0] == 9 && page[0] == 0);
  kill(child, SIGKILL);
}

CASE(a_removed_segment_lasts_while_it_is_attached) {
  int id = shmget(IPC_PRIVATE, 100, 0600);
  char* segment = shmat(id, NULL, 0);
  shmctl(id, IPC_RMID, NULL);
  CHECK_EQ(status_of(CHILD(*(char*)shmat(id, NULL, 0) = 5)), 0);
  struct shmid_ds status;
  CHECK_EQ(shmctl(id, IPC_STAT, &status), 0);
  CHECK(*segment == 5 && status.shm_segsz == 100 && status.shm_nattch == 1);
  CHECK_EQ(shmdt(segment), 0);
  CHECK_FAILS(shmctl(id, IPC_STAT, &status), EINVAL);
}

CASE(semaphores_block_and_are_undone) {
  int id = semget(IPC_PRIVATE, 2, 0600);
  semctl(id, 1, SETVAL, 1);
  struct sembuf take = {1, -1, SEM_UNDO};
  pid_t holder = CHILD(semop(id, &take, 1); pause());
  await_state(holder, 'S');
  pid_t waiter = CHILD(CHECK_EQ(semop(id, &take, 1), 0));
  await_state(waiter, 'S');
  CHECK_EQ(semctl(id, 1, GETNCNT), 1);
  kill(holder, SIGKILL);
  CHECK_EQ(status_of(waiter), 0);
  CHECK_EQ(semctl(id, 1, GETVAL), 1);
  CHECK_FAILS(semop(id, &(struct sembuf){0, -1, IPC_NOWAIT}, 1), EAGAIN);
  CHECK_EQ(semctl(id, 0, IPC_RMID), 0);
}

CASE(messages_are_chosen_by_type) {
  int id = msgget(IPC_PRIVATE, 0600);
  struct {
    long type;
    char text[4];
  } message = {3, "abc"};
  for (; message.type > 0; message.type--) CHECK_EQ(msgsnd(id, &message, 4, 0), 0);
  CHECK_FAILS(msgrcv(id, &message, 2, 0, 0), E2BIG);
  CHECK(msgrcv(id, &message, 4, -2, 0) == 4 && message.type == 1);
  CHECK(msgrcv(id, &message, 4, 0, 0) == 4 && message.type == 3);
  pid_t waiter = CHILD(CHECK_FAILS(msgrcv(id, &message, 4, 9, 0), EIDRM));
  await_state(waiter, 'S');
  CHECK_EQ(msgctl(id, IPC_RMID, NULL), 0);
  CHECK_EQ(status_of(waiter), 0);
}
