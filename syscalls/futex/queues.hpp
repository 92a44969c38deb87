// Who waits on which futex.
#pragma once

#include <compare>
#include <map>
#include <vector>

#include "syscalls/abi/types.hpp"

namespace rex64::sys {

struct Task;

// Names a word the same way in every process that can see it.
struct FutexKey {
  u64 memory = 0;                // The id of an address space, for a private word,
  const void* object = nullptr;  // or else the shared object that holds it.
  u64 offset = 0;

  auto operator<=>(const FutexKey&) const = default;
};

struct FutexPlace {
  FutexKey key;
  u64 arrival = 0;

  auto operator<=>(const FutexPlace&) const = default;
};

struct FutexWaiter {
  enum class Kind : u8 {
    plain,
    lock,           // It waits to be handed the priority-inheriting lock at `lock_address`.
    before_requeue  // It will be moved to that lock.
  };

  Pid tid = 0;
  Kind kind = Kind::plain;
  u32 bitset = ~u32{0};
  u32 result = 0;  // What its call returns if it is woken from here.
  u64 lock_address = 0;
};

class FutexQueues {
 public:
  using Waiters = std::map<FutexPlace, FutexWaiter>;

  void join(Task& task, const FutexKey& key, const FutexWaiter& waiter);
  // Leaves every futex that the thread waits on.
  void leave(Task& task);
  // The first `count` waiters on `key` that share a bit with `bitset`.
  std::vector<Waiters::value_type> first(const FutexKey& key, u64 count, u32 bitset = ~u32{0}) const;
  void move(Task& task, const FutexPlace& from, const FutexKey& to, const FutexWaiter& waiter);

  // The owners of the priority-inheriting locks that have had waiters since they were last free.
  std::map<FutexKey, Pid>& lock_owners() { return lock_owners_; }

 private:
  Waiters waiters_;
  std::map<FutexKey, Pid> lock_owners_;
  u64 arrivals_ = 0;
};

}  // namespace rex64::sys
