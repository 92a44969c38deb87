// Keeps the waiters of all futexes in order of arrival.
#include "syscalls/futex/queues.hpp"

#include "syscalls/task.hpp"

namespace rex64::sys {

void FutexQueues::join(Task& task, const FutexKey& key, const FutexWaiter& waiter) {
  waiters_.emplace(task.futex_places.emplace_back(FutexPlace{key, ++arrivals_}), waiter);
}

void FutexQueues::leave(Task& task) {
  for (const FutexPlace& place : task.futex_places) waiters_.erase(place);
  task.futex_places.clear();
}

std::vector<FutexQueues::Waiters::value_type> FutexQueues::first(const FutexKey& key, u64 count, u32 bitset) const {
  std::vector<Waiters::value_type> found;
  for (auto it = waiters_.lower_bound({key}); it != waiters_.end() && it->first.key == key && found.size() < count;
       ++it) {
    if (it->second.bitset & bitset) found.push_back(*it);
  }
  return found;
}

void FutexQueues::move(Task& task, const FutexPlace& from, const FutexKey& to, const FutexWaiter& waiter) {
  waiters_.erase(from);
  std::erase(task.futex_places, from);
  join(task, to, waiter);
}

}  // namespace rex64::sys
