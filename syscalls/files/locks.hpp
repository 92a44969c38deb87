// Record locks. The host sees one process, so guests' locks are kept here and the host is asked for their union.
#pragma once

#include <map>

#include "syscalls/files/file.hpp"

namespace rex64::sys {

// A process owns POSIX locks; an open file description owns OFD locks, and those of flock.
struct LockOwner {
  Pid process = -1;
  u64 description = 0;

  static LockOwner of(const Process& process) { return {.process = process.pid}; }
  static LockOwner of(const File& file) { return {.description = file.serial()}; }
  bool operator==(const LockOwner&) const = default;
};

class LockTable {
 public:
  explicit LockTable(Kernel& kernel) : kernel_(kernel) {}

  // Fails with EAGAIN if another's lock is in the way. The kind `none` unlocks.
  Result<> set(File& file, LockOwner owner, const host::RangeLock& range);
  Result<host::RangeLock> find_conflict(File& file, LockOwner owner, const host::RangeLock& range);
  // After set() has failed.
  SysResult wait(Task& task, File& file, LockOwner owner, const host::RangeLock& range);

  void release(host::FileId file, LockOwner owner);
  void release_everywhere(LockOwner owner);

  // These serve flock too, whose locks are the host's.
  void watch(Task& task, host::FileId file) { waiters_[file].add(task); }
  void wake_waiters(host::FileId file);

 private:
  struct Lock {
    LockOwner owner;
    host::RangeLock range;
  };
  struct LockedFile {
    std::vector<Lock> locks;             // Sorted by their first bytes.
    std::shared_ptr<host::File> holder;  // Holds the union on the host, whatever descriptors the guests close.
  };
  struct Wait {
    Pid thread;
    Pid for_process;
  };

  const Lock* guest_conflict(host::FileId file, LockOwner owner, const host::RangeLock& range) const;
  static void record(LockedFile& file, LockOwner owner, host::RangeLock range);
  static void unlock_on_host(const LockedFile& file, const host::RangeLock& range);
  bool waits_for(Pid waiter, Pid holder);

  Kernel& kernel_;
  std::map<host::FileId, LockedFile> files_;
  std::map<host::FileId, WaitQueue> waiters_;
  std::map<Pid, Wait> waits_;  // By process, to find deadlocks.
};

// The fcntl commands for locks.
SysResult control_record_lock(Task& task, File& file, abi::FcntlCommand command, InOut<abi::Flock> request);

}  // namespace rex64::sys
