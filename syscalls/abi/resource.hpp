// Linux's resource limits and usage figures.
#pragma once

#include <array>

#include "syscalls/abi/time.hpp"

namespace rex64::sys::abi {

enum class Resource : u32 {
  cpu,
  file_size,
  data,
  stack,
  core,
  resident,
  processes,
  open_files,
  locked_memory,
  address_space,
  file_locks,
  pending_signals,
  message_queues,
  nice,
  realtime_priority,
  realtime_time,
};
constexpr u32 resource_count = 16;

struct Rlimit {
  static constexpr u64 infinity = ~u64{0};
  u64 soft = infinity;
  u64 hard = infinity;
};

enum class UsageOf : i32 { children = -1, self = 0, thread = 1 };

struct Rusage {
  Timeval user_time{};
  Timeval system_time{};
  i64 peak_resident_kib = 0;
  std::array<i64, 13> uncounted{};
};
static_assert(sizeof(Rusage) == 144);

}  // namespace rex64::sys::abi
