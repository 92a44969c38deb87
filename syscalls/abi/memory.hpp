// Linux's flags for mapping memory.
#pragma once

#include "host/integers.hpp"

namespace rex64::sys::abi {

enum class Prot : u64 {
  read = 1,
  write = 2,
  execute = 4,
  semaphore = 8,
  grows_down = 0x100'0000,
  grows_up = 0x200'0000
};

enum class Map : u32 {
  shared = 1,
  private_copy = 2,  // With `shared`, it asks that unknown flags be refused.
  unknown_type = 0xc,
  fixed = 0x10,
  anonymous = 0x20,
  low_32_bits = 0x40,
  grows_down = 0x100,
  locked = 0x2000,
  no_reserve = 0x4000,
  populate = 0x8000,
  huge_pages = 0x4'0000,
  fixed_no_replace = 0x10'0000,
  unknown = 0x83e8'0600,
};

enum class Remap : u64 { may_move = 1, fixed = 2, keep_source = 4 };

enum class Sync : u32 { asynchronous = 1, invalidate = 2, synchronous = 4 };

enum class Lock : u32 { on_fault = 1 };
enum class LockAll : u32 { current = 1, future = 2, on_fault = 4 };

enum class Advice : i32 {
  normal = 0,
  random = 1,
  sequential = 2,
  will_need = 3,
  dont_need = 4,
  free = 8,
  remove = 9,
  dont_fork = 10,
  do_fork = 11,
  mergeable = 12,
  unmergeable = 13,
  huge_pages = 14,
  no_huge_pages = 15,
  dont_dump = 16,
  do_dump = 17,
  wipe_on_fork = 18,
  keep_on_fork = 19,
  cold = 20,
  page_out = 21,
  populate_read = 22,
  populate_write = 23,
  dont_need_locked = 24,
};

}  // namespace rex64::sys::abi
