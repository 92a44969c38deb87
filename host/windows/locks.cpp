// Windows neither splits nor converts a lock, so a change gives up whole locks and takes the pieces anew.
#include "host/windows/locks.hpp"

#include <algorithm>

namespace rex64::host {
namespace {

constexpr i64 first_byte = i64{1} << 62, byte_count = i64{1} << 61;
constexpr i64 whole_file_byte = first_byte - 2, turn_byte = first_byte - 4;

RangeLock on_host(const RangeLock& lock) {
  const auto place = [](i64 offset) { return first_byte + std::clamp<i64>(offset, 0, byte_count - 1); };
  return {lock.kind, place(lock.first), place(lock.last)};
}

bool apply(HANDLE file, const RangeLock& lock, DWORD flags = LOCKFILE_FAIL_IMMEDIATELY) {
  const u64 size = lock.last - lock.first + 1;
  OVERLAPPED start{};
  start.Offset = DWORD(lock.first);
  start.OffsetHigh = DWORD(lock.first >> 32);
  if (lock.kind == LockKind::none) return UnlockFileEx(file, 0, DWORD(size), DWORD(size >> 32), &start);
  if (lock.kind == LockKind::exclusive) flags |= LOCKFILE_EXCLUSIVE_LOCK;
  return LockFileEx(file, flags, 0, DWORD(size), DWORD(size >> 32), &start);
}

void unlock(HANDLE file, const RangeLock& lock) { apply(file, {LockKind::none, lock.first, lock.last}); }

// While one process has its turn, no other can take a range that it has given up for a moment.
Result<> in_turn(HANDLE file, auto action) {
  const RangeLock turn{LockKind::exclusive, turn_byte, turn_byte};
  if (!apply(file, turn, 0)) return Errno::enolck;
  const Result<> result = action();
  unlock(file, turn);
  return result;
}

}  // namespace

std::vector<RangeLock> Locks::release(const RangeLock& range) {
  std::vector<RangeLock> released;
  std::erase_if(held_, [&](const RangeLock& lock) {
    if (lock.last < range.first || lock.first > range.last) return false;
    unlock(file_, released.emplace_back(lock));
    return true;
  });
  return released;
}

void Locks::retake(const RangeLock& lock) {
  if (lock.first <= lock.last && apply(file_, lock)) held_.push_back(lock);
}

Result<> Locks::change(const RangeLock& wanted) {
  return in_turn(file_, [&]() -> Result<> {
    const std::vector<RangeLock> released = release(wanted);
    if (wanted.kind != LockKind::none) {
      if (!apply(file_, wanted)) {
        for (const RangeLock& lock : released) retake(lock);
        return Errno::eagain;
      }
      held_.push_back(wanted);
    }
    for (const RangeLock& lock : released) {
      retake({lock.kind, lock.first, wanted.first - 1});
      retake({lock.kind, wanted.last + 1, lock.last});
    }
    return {};
  });
}

Result<> Locks::lock_whole(LockKind kind) {
  const auto result = change({kind, whole_file_byte, whole_file_byte});
  // As on Linux, a conversion that fails loses the old lock. Otherwise two that convert would wait for each other.
  if (!result) release({kind, whole_file_byte, whole_file_byte});
  return result;
}

Result<> Locks::lock_range(const RangeLock& lock) { return change(on_host(lock)); }

Result<RangeLock> Locks::find_conflict(const RangeLock& lock) {
  RangeLock found{LockKind::none, lock.first, lock.last};
  const auto is_refused = [&](LockKind kind) {
    const RangeLock trial = on_host({kind, lock.first, lock.last});
    if (!apply(file_, trial)) return true;
    unlock(file_, trial);
    return false;
  };
  REX64_TRY(in_turn(file_, [&] {
    const std::vector<RangeLock> released = release(on_host(lock));
    if (is_refused(lock.kind)) found.kind = is_refused(LockKind::shared) ? LockKind::exclusive : LockKind::shared;
    for (const RangeLock& own : released) retake(own);
    return Result<>();
  }));
  return found;
}

}  // namespace rex64::host
