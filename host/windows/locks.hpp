// Linux's advisory locks, made of Windows's mandatory ones.
//
// They are taken on bytes far beyond the end of any file, where they hinder no reader or writer. So they hold between
// all guests of all rex64 processes, but Windows programs do not see them.
#pragma once

#include "host/file.hpp"
#include "host/windows/system.hpp"

namespace rex64::host {

// The locks of one handle. They go when it is closed.
class Locks {
 public:
  explicit Locks(HANDLE file) : file_(file) {}

  Result<> lock_whole(LockKind kind);
  Result<> lock_range(const RangeLock& lock);
  // Windows does not say whose lock is in the way or how far it reaches, so the answer has the range of the question.
  Result<RangeLock> find_conflict(const RangeLock& lock);

 private:
  // These take ranges as they are on the host.
  Result<> change(const RangeLock& wanted);
  std::vector<RangeLock> release(const RangeLock& range);
  void retake(const RangeLock& lock);

  HANDLE file_;
  std::vector<RangeLock> held_;
};

}  // namespace rex64::host
