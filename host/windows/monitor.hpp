// A lock with a condition. MinGW's std::condition_variable goes through the kernel even when nobody waits.
#pragma once

#include <chrono>
#include <mutex>

#include "host/windows/system.hpp"

namespace rex64::host {

class Monitor {
 public:
  void lock() { AcquireSRWLockExclusive(&lock_); }
  void unlock() { ReleaseSRWLockExclusive(&lock_); }
  void notify() { WakeAllConditionVariable(&condition_); }

  // These need the lock.
  void wait_until(auto holds) {
    while (!holds()) SleepConditionVariableSRW(&condition_, &lock_, INFINITE, 0);
  }
  bool wait_until(auto holds, std::chrono::milliseconds patience) {
    while (!holds() && SleepConditionVariableSRW(&condition_, &lock_, DWORD(patience.count()), 0)) continue;
    return holds();
  }
  auto unlocked(auto action) {
    unlock();
    auto result = action();
    lock();
    return result;
  }

 private:
  SRWLOCK lock_ = SRWLOCK_INIT;
  CONDITION_VARIABLE condition_ = CONDITION_VARIABLE_INIT;
};

}  // namespace rex64::host
