// Futexes: waiting and waking, requeueing, priority-inheriting locks and robust lists.
// No guest runs during a syscall, so reading a word and then acting on it is atomic.
#include "syscalls/futex/futex.hpp"

#include <algorithm>

#include "syscalls/abi/futex.hpp"
#include "syscalls/kernel.hpp"
#include "syscalls/process/lifecycle.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

using namespace abi::lock_word;
using abi::FutexCommand;
using Kind = FutexWaiter::Kind;

constexpr u32 any_bit = ~u32{0};

struct Futex {
  InOut<u32> word;
  FutexKey key;
};

Result<Futex> find_futex(Task& task, u64 address, bool is_private) {
  if (address % sizeof(u32) != 0) return Errno::einval;
  if (address >= emu::address_space_end) return Errno::efault;
  const InOut<u32> word{task.space(), address};
  if (!is_private) {
    REX64_TRY(word.load());
    const emu::Region& region = *task.space().regions().find(address);
    if (region.is_shared) return Futex{word, {.object = region.object.get(), .offset = region.offset_of(address)}};
  }
  return Futex{word, {.memory = task.memory->id, .offset = address}};
}

Result<> expect(const Futex& futex, u32 value) {
  if (REX64_TRY(futex.word.load()) != value) return Errno::eagain;
  return {};
}

// `origin` is the present, on the clock of an absolute timeout.
Result<> note_deadline(Task& task, In<abi::Timespec> timeout, Nanoseconds origin) {
  const auto time = REX64_TRY(timeout.load_unless_null());
  task.deadline_after(time ? REX64_TRY(time->nanoseconds()) - origin : never);
  return {};
}

// A waiter knows that it was woken by having no place any more.
SysResult keep_waiting(Task& task, OnSignal on_signal) {
  if (task.futex_places.empty()) return task.call.progress;
  const Nanoseconds deadline = *task.call.deadline;
  if (deadline != never && task.kernel.now() >= deadline) return Errno::etimedout;
  return task.park(on_signal, deadline);
}

void wake_waiter(Kernel& kernel, const FutexWaiter& waiter) {
  Task& task = *kernel.find_task(waiter.tid);
  kernel.futexes().leave(task);
  task.call.progress = waiter.result;
  kernel.scheduler().wake(task);
}

// As on Linux, a count below one means one.
Result<u64> wake_up(Kernel& kernel, const FutexKey& key, i32 count, u32 bitset = any_bit) {
  const auto waiters = kernel.futexes().first(key, std::max(count, 1), bitset);
  for (const auto& [place, waiter] : waiters) {
    if (waiter.kind != Kind::plain) return Errno::einval;
    wake_waiter(kernel, waiter);
  }
  return waiters.size();
}

SysResult move_waiters(Kernel& kernel, const FutexKey& from, const FutexKey& to, i32 to_wake, i32 to_move) {
  if (to_wake < 0 || to_move < 0) return Errno::einval;
  const u64 woken = to_wake == 0 ? 0 : REX64_TRY(wake_up(kernel, from, to_wake));
  const auto waiters = kernel.futexes().first(from, to_move);
  for (const auto& [place, waiter] : waiters) {
    if (waiter.kind != Kind::plain) return Errno::einval;
    kernel.futexes().move(*kernel.find_task(waiter.tid), place, to, waiter);
  }
  return woken + waiters.size();
}

// `recipe` packs an operation, a comparison and a signed 12-bit operand for each.
SysResult change_and_wake(Kernel& kernel, const Futex& first, const Futex& other, i32 count, i32 other_count,
                          u32 recipe) {
  const u32 operation = recipe >> 28 & 7;
  const u32 comparison = recipe >> 24 & 15;
  const i32 given = static_cast<i32>(recipe << 8) >> 20;
  const u32 operand = recipe >> 31 ? 1U << (given & 31) : given;
  const i32 bound = static_cast<i32>(recipe << 20) >> 20;

  const u32 old = REX64_TRY(other.word.load());
  const auto number = static_cast<i32>(old);
  const u32 results[] = {operand, old + operand, old | operand, old & ~operand, old ^ operand};
  const bool answers[] = {number == bound, number != bound,  (number < bound),
                          number <= bound, (number > bound), number >= bound};
  if (operation >= std::size(results)) return Errno::enosys;
  REX64_TRY(other.word.store(results[operation]));
  if (comparison >= std::size(answers)) return Errno::enosys;
  const u64 woken = REX64_TRY(wake_up(kernel, first.key, count));
  return woken + (answers[comparison] ? REX64_TRY(wake_up(kernel, other.key, other_count)) : 0);
}

// Takes a priority-inheriting lock for `tid`, or else marks it as waited for and returns false.
Result<bool> try_lock(Kernel& kernel, const Futex& lock, Pid tid) {
  const u32 word = REX64_TRY(lock.word.load());
  const auto holder = static_cast<Pid>(word & owner);
  if (holder == tid) return Errno::edeadlk;
  if (holder == 0) {
    REX64_TRY(lock.word.store(tid | (word & owner_died)));
    return true;
  }
  REX64_TRY(lock.word.store(word | has_waiters));
  if (!kernel.find_task(holder)) return Errno::esrch;
  kernel.futexes().lock_owners()[lock.key] = holder;
  return false;
}

// Gives a priority-inheriting lock to its first waiter, if it has one.
bool hand_over(Kernel& kernel, FutexKey key, u32 marks) {
  kernel.futexes().lock_owners().erase(key);
  const auto next = kernel.futexes().first(key, 1);
  if (next.empty() || next[0].second.kind != Kind::lock) return false;
  const FutexWaiter& heir = next[0].second;
  std::ignore = kernel.find_task(heir.tid)->space().store<u32>(heir.lock_address, heir.tid | has_waiters | marks);
  kernel.futexes().lock_owners()[key] = heir.tid;
  wake_waiter(kernel, heir);
  return true;
}

SysResult unlock(Task& task, const Futex& lock) {
  if (static_cast<Pid>(REX64_TRY(lock.word.load()) & owner) != task.tid) return Errno::eperm;
  return hand_over(task.kernel, lock.key, 0) ? Result<>{} : lock.word.store(0);
}

SysResult move_to_lock(Kernel& kernel, const FutexKey& from, const Futex& lock, i32 to_wake, i32 to_move) {
  if (to_wake != 1 || to_move < 0 || from == lock.key) return Errno::einval;
  auto waiters = kernel.futexes().first(from, u64{1} + to_move);
  for (auto& [place, waiter] : waiters) {
    if (waiter.kind != Kind::before_requeue) return Errno::einval;
    if (REX64_TRY(try_lock(kernel, lock, waiter.tid))) {
      wake_waiter(kernel, waiter);
    } else {
      waiter.kind = Kind::lock;
      kernel.futexes().move(*kernel.find_task(waiter.tid), place, lock.key, waiter);
    }
  }
  return waiters.size();
}

// The fourth parameter is a timeout for the commands that wait, and a second count for the others.
SysResult sys_futex(Task& task, Address address, abi::FutexOperation operation, u32 value, In<abi::Timespec> timeout,
                    Address other_address, u32 third_value) {
  using enum FutexCommand;
  Kernel& kernel = task.kernel;
  const FutexCommand command = operation.command();
  const bool is_plain_wait = command == wait || command == wait_bitset;
  const OnSignal on_signal = !is_plain_wait ? OnSignal::restart : timeout ? OnSignal::fail : OnSignal::restart_if_asked;
  if (task.call.is_resumed) return keep_waiting(task, on_signal);

  const bool takes_clock = command == wait_bitset || command == wait_requeue_pi || command == lock_pi2;
  if (operation.uses_realtime() && !takes_clock) return Errno::enosys;
  if (takes_clock || command == wait || command == lock_pi) {
    const bool is_realtime = operation.uses_realtime() || command == lock_pi;
    const Nanoseconds origin = !timeout || command == wait ? 0 : is_realtime ? kernel.realtime() : kernel.now();
    REX64_TRY(note_deadline(task, timeout, origin));
  }
  const u32 bitset = command == wait_bitset || command == wake_bitset ? third_value : any_bit;
  if (bitset == 0) return Errno::einval;
  const auto count = static_cast<i32>(value);
  const auto other_count = static_cast<i32>(timeout.address());
  const Futex futex = REX64_TRY(find_futex(task, address, operation.is_private()));
  const auto other = [&] { return find_futex(task, other_address, operation.is_private()); };

  switch (command) {
    case wait:
    case wait_bitset:
      REX64_TRY(expect(futex, value));
      kernel.futexes().join(task, futex.key, {.tid = task.tid, .bitset = bitset});
      return keep_waiting(task, on_signal);
    case wake:
    case wake_bitset:
      return wake_up(kernel, futex.key, count, bitset);
    case cmp_requeue:
      REX64_TRY(expect(futex, third_value));
      [[fallthrough]];
    case requeue:
      return move_waiters(kernel, futex.key, REX64_TRY(other()).key, count, other_count);
    case wake_op:
      return change_and_wake(kernel, futex, REX64_TRY(other()), count, other_count, third_value);
    case lock_pi:
    case lock_pi2:
    case trylock_pi:
      if (REX64_TRY(try_lock(kernel, futex, task.tid))) return 0;
      if (command == trylock_pi) return Errno::eagain;
      kernel.futexes().join(task, futex.key, {.tid = task.tid, .kind = Kind::lock, .lock_address = address});
      return keep_waiting(task, on_signal);
    case unlock_pi:
      return unlock(task, futex);
    case wait_requeue_pi:
      if (REX64_TRY(other()).key == futex.key) return Errno::einval;
      REX64_TRY(expect(futex, value));
      kernel.futexes().join(task, futex.key,
                            {.tid = task.tid, .kind = Kind::before_requeue, .lock_address = other_address});
      return keep_waiting(task, on_signal);
    case cmp_requeue_pi:
      REX64_TRY(expect(futex, third_value));
      return move_to_lock(kernel, futex.key, REX64_TRY(other()), count, other_count);
  }
  return Errno::enosys;
}

SysResult sys_futex_waitv(Task& task, In<abi::FutexWaitv> list, u32 count, u32 flags, In<abi::Timespec> timeout,
                          abi::ClockId clock) {
  using abi::FutexWaitv;
  Kernel& kernel = task.kernel;
  if (task.call.is_resumed) return keep_waiting(task, OnSignal::restart_if_asked);
  if (flags != 0 || count == 0 || count > FutexWaitv::most || !list) return Errno::einval;
  if (timeout && clock != abi::ClockId::realtime && clock != abi::ClockId::monotonic) return Errno::einval;
  REX64_TRY(note_deadline(task, timeout, clock == abi::ClockId::realtime ? kernel.realtime() : kernel.now()));
  for (u32 i = 0; i < count; ++i) {
    const FutexWaitv entry = REX64_TRY(list[i].load());
    const u32 size = entry.flags & ~abi::FutexOperation::private_flag;
    if (size != FutexWaitv::size_32 || entry.reserved != 0 || entry.value > any_bit) return Errno::einval;
    const Futex futex = REX64_TRY(find_futex(task, entry.address, size != entry.flags));
    REX64_TRY(expect(futex, entry.value));
    kernel.futexes().join(task, futex.key, {.tid = task.tid, .result = i});
  }
  return keep_waiting(task, OnSignal::restart_if_asked);
}

SysResult sys_set_robust_list(Task& task, Address head, u64 size) {
  if (size != sizeof(abi::RobustListHead)) return Errno::einval;
  task.robust_list = head;
  return 0;
}

SysResult sys_get_robust_list(Task& task, Pid tid, Out<u64> head, Out<u64> size) {
  const Task* const target = REX64_TRY(find_task_or_own(task, tid));
  REX64_TRY(size.store(sizeof(abi::RobustListHead)));
  return head.store(target->robust_list);
}

Result<> abandon_lock(Task& task, const abi::RobustListHead& head, u64 entry) {
  const bool inherits_priority = (entry & 1) != 0;
  const Futex lock = REX64_TRY(find_futex(task, (entry & ~u64{1}) + head.word_offset, false));
  const u32 word = REX64_TRY(lock.word.load());
  const bool is_held = static_cast<Pid>(word & owner) == task.tid;
  if (is_held) REX64_TRY(lock.word.store((word & has_waiters) | owner_died));
  // A thread that died between unlocking and waking leaves a waiter on a free lock.
  const bool owes_wake = is_held ? (word & has_waiters) != 0 : entry == head.in_progress && (word & owner) == 0;
  if (owes_wake && !inherits_priority) REX64_TRY(wake_up(task.kernel, lock.key, 1));
  return {};
}

Result<> abandon_robust_locks(Task& task, u64 head_address) {
  constexpr int longest_list = 2048;
  const auto head = REX64_TRY(In<abi::RobustListHead>{task.space(), head_address}.load());
  u64 entry = head.first;
  for (int count = 0; count < longest_list && (entry & ~u64{1}) != head_address; ++count) {
    if (entry != head.in_progress) REX64_TRY(abandon_lock(task, head, entry));
    entry = REX64_TRY(In<u64>{task.space(), entry & ~u64{1}}.load());
  }
  return head.in_progress == 0 ? Result<>{} : abandon_lock(task, head, head.in_progress);
}

constexpr Syscall futex_rows[] = {
    row<sys_futex>(202, "futex").except("A shared futex does not reach processes outside the emulator."),
    row<sys_set_robust_list>(273, "set_robust_list"),
    row<sys_get_robust_list>(274, "get_robust_list"),
    row<sys_futex_waitv>(449, "futex_waitv"),
};

}  // namespace

// The thread can no longer be told of bad pointers.
void release_futexes(Task& task) {
  Kernel& kernel = task.kernel;
  if (const u64 head = std::exchange(task.robust_list, 0)) std::ignore = abandon_robust_locks(task, head);

  const auto& owners = kernel.futexes().lock_owners();
  for (auto it = owners.begin(); it != owners.end();) {
    const auto [key, holder] = *it++;
    if (holder == task.tid) hand_over(kernel, key, owner_died);
  }

  const u64 tid_address = std::exchange(task.clear_tid_address, 0);
  if (tid_address == 0 || task.memory.use_count() == 1) return;
  std::ignore = task.space().store<Pid>(tid_address, 0);
  if (const auto futex = find_futex(task, tid_address, false)) std::ignore = wake_up(kernel, futex->key, 1);
}

Syscalls futex_syscalls() { return futex_rows; }

}  // namespace rex64::sys
