// POSIX and OFD record locks, and flock.
#include "syscalls/files/locks.hpp"

#include <algorithm>

#include "syscalls/files/calls.hpp"
#include "syscalls/files/layer.hpp"

namespace rex64::sys {
namespace {

using abi::FcntlCommand;
using host::LockKind;
using host::RangeLock;

constexpr std::size_t most_locks = 16384;  // On one file.
constexpr i64 last_byte = abi::largest_offset;
// Where the host cannot keep flock's locks, they are locks on a byte that no record lock can reach.
constexpr i64 flock_byte = -2;

bool overlap(const RangeLock& a, const RangeLock& b) { return a.first <= b.last && b.first <= a.last; }
bool touch(const RangeLock& a, const RangeLock& b) { return a.first - 1 <= b.last && b.first - 1 <= a.last; }

std::shared_ptr<host::File> make_holder(const File& file) {
  const auto handle = file.host_file();
  if (!handle || file.type() != abi::s_ifreg) return nullptr;
  auto own = file.is_foreign ? Errno::eacces : handle->reopen(abi::o_rdwr);
  return own ? own.take() : handle;
}

Result<RangeLock> to_range(File& file, const abi::Flock& lock) {
  if (u16(lock.type) > u8(LockKind::none) || u16(lock.whence) > abi::seek_end) return Errno::einval;
  i128 first = lock.start;
  if (u32(lock.whence) == abi::seek_cur) first += file.seek(0, abi::seek_cur).value_or(0);
  if (u32(lock.whence) == abi::seek_end) first += REX64_TRY(file.status()).size;
  const i128 last = lock.size == 0 ? last_byte : lock.size > 0 ? first + lock.size - 1 : first - 1;
  if (lock.size < 0) first += lock.size;
  if (first < 0) return Errno::einval;
  if (first > last_byte || last > last_byte) return Errno::eoverflow;
  return RangeLock{LockKind(lock.type), i64(first), i64(last)};
}

abi::Flock to_flock(const RangeLock& range) {
  return {.type = i16(range.kind),
          .start = range.first,
          .size = range.last == last_byte ? 0 : range.last - range.first + 1,
          .pid = range.process};
}

SysResult sys_flock(Task& task, Fd fd, u32 operation) {
  const u32 action = operation & ~abi::lock_nb;
  if (action != abi::lock_sh && action != abi::lock_ex && action != abi::lock_un) return Errno::einval;
  const LockKind kind = action == abi::lock_sh   ? LockKind::shared
                        : action == abi::lock_ex ? LockKind::exclusive
                                                 : LockKind::none;
  File& file = *REX64_TRY(file_of(task, fd));
  LockTable& locks = task.kernel.files().locks;
  const auto handle = file.host_file();
  const auto result =
      handle ? handle->lock_whole(kind) : locks.set(file, LockOwner::of(file), {kind, flock_byte, flock_byte});
  if (result) locks.wake_waiters(file.id());
  if (!result.failed_with(Errno::eagain) || (operation & abi::lock_nb)) return result;
  locks.watch(task, file.id());
  return retry_later(task);
}

constexpr Syscall lock_rows[] = {row<sys_flock>(73, "flock")};

}  // namespace

Syscalls lock_calls() { return lock_rows; }

const LockTable::Lock* LockTable::guest_conflict(host::FileId file, LockOwner owner, const RangeLock& range) const {
  const auto found = files_.find(file);
  if (found == files_.end() || range.kind == LockKind::none) return nullptr;
  for (const Lock& held : found->second.locks) {
    const bool excludes = held.range.kind == LockKind::exclusive || range.kind == LockKind::exclusive;
    if (held.owner != owner && excludes && overlap(held.range, range)) return &held;
  }
  return nullptr;
}

// The owner's locks of the same kind merge with the new one; its others are cut back.
void LockTable::record(LockedFile& file, LockOwner owner, RangeLock range) {
  range.process = owner.process;
  RangeLock merged = range;
  std::vector<Lock> locks;
  for (const Lock& held : file.locks) {
    const auto [kind, first, last, process] = held.range;
    if (held.owner == owner && kind == range.kind && touch(held.range, range)) {
      merged.first = std::min(merged.first, first);
      merged.last = std::max(merged.last, last);
    } else if (held.owner == owner && overlap(held.range, range)) {
      if (first < range.first) locks.push_back({owner, {kind, first, range.first - 1, process}});
      if (last > range.last) locks.push_back({owner, {kind, range.last + 1, last, process}});
    } else {
      locks.push_back(held);
    }
  }
  if (range.kind != LockKind::none) locks.push_back({owner, merged});
  std::ranges::sort(locks, {}, [](const Lock& lock) { return lock.range.first; });
  file.locks = std::move(locks);
}

// Unlocks the parts of `range` that no guest holds any more.
void LockTable::unlock_on_host(const LockedFile& file, const RangeLock& range) {
  i64 next = std::max<i64>(range.first, 0);
  for (const Lock& held : file.locks) {
    if (held.range.last < next || held.range.first > range.last) continue;
    if (held.range.first > next) std::ignore = file.holder->lock_range({LockKind::none, next, held.range.first - 1});
    if (held.range.last >= range.last) return;
    next = held.range.last + 1;
  }
  std::ignore = file.holder->lock_range({LockKind::none, next, range.last});
}

Result<> LockTable::set(File& file, LockOwner owner, const RangeLock& range) {
  if (guest_conflict(file.id(), owner, range)) return Errno::eagain;
  const auto [entry, is_new] = files_.try_emplace(file.id());
  LockedFile& locked = entry->second;
  if (locked.locks.size() >= most_locks && range.kind != LockKind::none) return Errno::enolck;
  if (is_new && range.kind != LockKind::none) locked.holder = make_holder(file);
  const auto result = locked.holder && range.kind != LockKind::none ? locked.holder->lock_range(range) : Result<>();
  if (result) {
    record(locked, owner, range);
    if (locked.holder && range.kind == LockKind::none) unlock_on_host(locked, range);
    wake_waiters(file.id());
  }
  if (locked.locks.empty()) files_.erase(entry);
  return result;
}

Result<RangeLock> LockTable::find_conflict(File& file, LockOwner owner, const RangeLock& range) {
  if (const Lock* const held = guest_conflict(file.id(), owner, range)) return held->range;
  const auto found = files_.find(file.id());
  const auto asker = found != files_.end() ? found->second.holder : file.host_file();
  return asker ? asker->find_conflict(range) : RangeLock{};
}

bool LockTable::waits_for(Pid waiter, Pid holder) {
  for (std::size_t steps = 0; steps < waits_.size(); ++steps) {
    const auto found = waits_.find(waiter);
    if (found == waits_.end()) return false;
    const Task* const thread = kernel_.find_task(found->second.thread);
    const bool still_waits = thread && thread->call.is_active && thread->call.progress != 0 &&
                             FcntlCommand(thread->call.arguments[1]) == FcntlCommand::setlkw;
    if (!still_waits) return false;
    waiter = found->second.for_process;
    if (waiter == holder) return true;
  }
  return false;
}

SysResult LockTable::wait(Task& task, File& file, LockOwner owner, const RangeLock& range) {
  const Lock* const held = guest_conflict(file.id(), owner, range);
  waits_.erase(owner.process);
  if (held && owner.description == 0 && held->owner.description == 0) {
    if (waits_for(held->owner.process, owner.process)) return Errno::edeadlk;
    waits_[owner.process] = {task.tid, held->owner.process};
  }
  watch(task, file.id());
  task.call.progress = std::max<u64>(task.call.progress, 1);
  return held ? task.park(OnSignal::restart_if_asked) : retry_later(task);
}

void LockTable::wake_waiters(host::FileId file) {
  if (auto entry = waiters_.extract(file)) entry.mapped().wake_all(kernel_);
}

void LockTable::release(host::FileId file, LockOwner owner) {
  wake_waiters(file);
  const auto found = files_.find(file);
  if (found == files_.end()) return;
  LockedFile& locked = found->second;
  if (std::erase_if(locked.locks, [&](const Lock& lock) { return lock.owner == owner; }) == 0) return;
  if (locked.holder) unlock_on_host(locked, {LockKind::none, 0, last_byte});
  if (locked.locks.empty()) files_.erase(found);
}

void LockTable::release_everywhere(LockOwner owner) {
  waits_.erase(owner.process);
  for (auto entry = files_.begin(); entry != files_.end();) release((entry++)->first, owner);
}

SysResult control_record_lock(Task& task, File& file, FcntlCommand command, InOut<abi::Flock> request) {
  abi::Flock lock = REX64_TRY(request.load());
  const RangeLock range = REX64_TRY(to_range(file, lock));
  const bool is_ofd = command >= FcntlCommand::ofd_getlk;
  if (is_ofd && lock.pid != 0) return Errno::einval;
  const LockOwner owner = is_ofd ? LockOwner::of(file) : LockOwner::of(task.process);
  LockTable& locks = task.kernel.files().locks;

  if (command == FcntlCommand::getlk || command == FcntlCommand::ofd_getlk) {
    if (range.kind == LockKind::none) return Errno::einval;
    const RangeLock conflict = REX64_TRY(locks.find_conflict(file, owner, range));
    lock.type = i16(LockKind::none);
    return request.store(conflict.kind == LockKind::none ? lock : to_flock(conflict));
  }
  if (range.kind == LockKind::shared && !file.is_readable()) return Errno::ebadf;
  if (range.kind == LockKind::exclusive && !file.is_writable()) return Errno::ebadf;
  const auto result = locks.set(file, owner, range);
  const bool may_wait = command == FcntlCommand::setlkw || command == FcntlCommand::ofd_setlkw;
  return result.failed_with(Errno::eagain) && may_wait ? locks.wait(task, file, owner, range) : result;
}

}  // namespace rex64::sys
