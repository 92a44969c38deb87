// Linux's futex operations and the structures that go with them.
#pragma once

#include "host/integers.hpp"

namespace rex64::sys::abi {

enum class FutexCommand : u32 {
  wait = 0,
  wake = 1,
  requeue = 3,
  cmp_requeue = 4,
  wake_op = 5,
  lock_pi = 6,
  unlock_pi = 7,
  trylock_pi = 8,
  wait_bitset = 9,
  wake_bitset = 10,
  wait_requeue_pi = 11,
  cmp_requeue_pi = 12,
  lock_pi2 = 13,
};

struct FutexOperation {
  static constexpr u32 private_flag = 128;
  static constexpr u32 realtime_flag = 256;

  u32 bits = 0;

  FutexCommand command() const { return FutexCommand{bits & ~(private_flag | realtime_flag)}; }
  bool is_private() const { return (bits & private_flag) != 0; }
  bool uses_realtime() const { return (bits & realtime_flag) != 0; }
};

// The word of a robust or priority-inheriting lock.
namespace lock_word {
constexpr u32 has_waiters = 0x8000'0000;
constexpr u32 owner_died = 0x4000'0000;
constexpr u32 owner = 0x3fff'ffff;
}  // namespace lock_word

// Bit 0 of a pointer to an entry says that its lock inherits priority.
struct RobustListHead {
  u64 first = 0;
  i64 word_offset = 0;
  u64 in_progress = 0;
};

struct FutexWaitv {
  static constexpr u32 size_32 = 2;
  static constexpr u32 most = 128;

  u64 value = 0;
  u64 address = 0;
  u32 flags = 0;
  u32 reserved = 0;
};

}  // namespace rex64::sys::abi
