// System V semaphores.
#include <algorithm>

#include "syscalls/ipc/objects.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

using abi::IpcCommand;
using abi::SemOperation;
using Semaphore = SemaphoreSet::Semaphore;

constexpr i32 largest_set = 32000;
constexpr i32 largest_value = 32767;
constexpr u32 most_operations = 500;

SysResult sys_semget(Task& task, i32 key, i32 count, Flags<abi::IpcGet> flags) {
  if (count < 0 || count > largest_set) return Errno::einval;
  auto& sets = task.kernel.ipc().semaphore_sets;
  const auto make = [&]() -> Result<SemaphoreSet> {
    if (count == 0) return Errno::einval;
    task.kernel.memory().charge(count * sizeof(Semaphore));
    return SemaphoreSet{{.count = static_cast<u64>(count)}, std::vector<Semaphore>(count)};
  };
  const i32 id = REX64_TRY(sets.get(task, key, flags, make));
  if (count > std::ssize(sets.all().at(id).semaphores)) return Errno::einval;
  return id;
}

// The first operation that would have to wait, once those before it were done.
Result<const SemOperation*> find_obstacle(const SemaphoreSet& set, std::span<const SemOperation> operations) {
  std::map<u16, i32> changes;
  for (const SemOperation& operation : operations) {
    if (operation.index >= set.semaphores.size()) return Errno::efbig;
    const i32 value = set.semaphores[operation.index].value + (changes[operation.index] += operation.change);
    if (value > largest_value) return Errno::erange;
    if (operation.change == 0 ? value != 0 : value < 0) return &operation;
  }
  return nullptr;
}

SysResult sys_semtimedop(Task& task, i32 id, In<SemOperation> list, u32 count, In<abi::Timespec> timeout) {
  if (count > most_operations) return Errno::e2big;
  if (count == 0) return Errno::einval;
  std::vector<SemOperation> operations(count);
  REX64_TRY(list.load_all(operations));
  const auto limit = REX64_TRY(timeout.load_unless_null());
  const Nanoseconds deadline = task.deadline_after(limit ? REX64_TRY(limit->nanoseconds()) : never);
  const bool alters = std::any_of(operations.begin(), operations.end(), [](SemOperation op) { return op.change != 0; });
  SemaphoreSet& set =
      *REX64_TRY(task.kernel.ipc().semaphore_sets.find(task, id, alters ? IpcAccess::write : IpcAccess::read));

  set.blocked.erase(task.tid);
  if (const SemOperation* const obstacle = REX64_TRY(find_obstacle(set, operations))) {
    if ((obstacle->flags & SemOperation::no_wait) || task.kernel.now() >= deadline) return Errno::eagain;
    if (!task.is_interrupted()) set.blocked[task.tid] = *obstacle;
    return task.park(set.waiters, OnSignal::fail, deadline);
  }
  for (const auto [index, change, flags] : operations) {
    set.semaphores[index] = {set.semaphores[index].value + change, task.process.pid};
    if (flags & SemOperation::undo) {
      i32& adjustment = set.undo[task.process.pid][index];
      adjustment = std::clamp(adjustment - change, -largest_value, largest_value);
    }
  }
  set.status.operation_time = task.kernel.realtime() / second;
  set.waiters.wake_all(task.kernel);
  return 0;
}

SysResult sys_semop(Task& task, i32 id, In<SemOperation> list, u32 count) {
  return sys_semtimedop(task, id, list, count, {task.space(), 0});
}

Result<> set_values(Task& task, SemaphoreSet& set, u16 first, std::span<const u16> values) {
  REX64_TRY(check_access(task, set.status.permissions, IpcAccess::write));
  if (*std::max_element(values.begin(), values.end()) > largest_value) return Errno::erange;
  for (const u16 value : values) {
    for (auto& [pid, adjustments] : set.undo) adjustments.erase(first);
    set.semaphores[first++] = {value, task.process.pid};
  }
  set.status.change_time = task.kernel.realtime() / second;
  set.waiters.wake_all(task.kernel);
  return {};
}

SysResult control_one(Task& task, SemaphoreSet& set, i32 index, IpcCommand command, i32 value) {
  if (index < 0 || index >= std::ssize(set.semaphores)) return Errno::einval;
  if (command == IpcCommand::set_value) {
    if (value < 0 || value > largest_value) return Errno::erange;
    return set_values(task, set, index, std::array{static_cast<u16>(value)});
  }
  REX64_TRY(check_access(task, set.status.permissions, IpcAccess::read));
  if (command == IpcCommand::get_pid) return set.semaphores[index].last_user;
  if (command == IpcCommand::get_value) return set.semaphores[index].value;
  return std::count_if(set.blocked.begin(), set.blocked.end(), [&](const auto& entry) {
    const auto& [tid, operation] = entry;
    return task.kernel.find_task(tid) && operation.index == index &&
           (operation.change == 0) == (command == IpcCommand::count_zero_waiters);
  });
}

SysResult sys_semctl(Task& task, i32 id, i32 index, IpcCommand command, u64 argument) {
  auto& sets = task.kernel.ipc().semaphore_sets;
  SemaphoreSet& set = *REX64_TRY(sets.find(task, id, IpcAccess::none));
  const InOut<u16> array{task.space(), argument};
  std::vector<u16> values;
  if (command == IpcCommand::get_all) {
    REX64_TRY(check_access(task, set.status.permissions, IpcAccess::read));
    for (const Semaphore& semaphore : set.semaphores) values.push_back(semaphore.value);
    return array.store_all(values);
  }
  if (command == IpcCommand::set_all) {
    values.resize(set.semaphores.size());
    REX64_TRY(array.load_all(values));
    return set_values(task, set, 0, values);
  }
  if (command >= IpcCommand::get_pid && command <= IpcCommand::set_value) {
    return control_one(task, set, index, command, static_cast<i32>(argument));
  }
  REX64_TRY(sets.control(task, set, command, argument));
  if (command == IpcCommand::remove) {
    set.waiters.wake_all(task.kernel);
    task.kernel.memory().refund(set.semaphores.size() * sizeof(Semaphore));
    sets.all().erase(id);
  }
  return 0;
}

constexpr Syscall semaphore_rows[] = {
    row<sys_semget>(64, "semget").except(ipc_gap),
    row<sys_semop>(65, "semop"),
    row<sys_semctl>(66, "semctl").except("It cannot list the sets or give their limits."),
    row<sys_semtimedop>(220, "semtimedop"),
};

}  // namespace

void undo_semaphores(Kernel& kernel, const Process& process) {
  for (auto& [id, set] : kernel.ipc().semaphore_sets.all()) {
    const auto adjustments = set.undo.extract(process.pid);
    if (!adjustments) continue;
    for (const auto& [index, change] : adjustments.mapped()) {
      set.semaphores[index] = {std::clamp(set.semaphores[index].value + change, 0, largest_value), process.pid};
    }
    set.waiters.wake_all(kernel);
  }
}

Syscalls semaphore_syscalls() { return semaphore_rows; }

}  // namespace rex64::sys
