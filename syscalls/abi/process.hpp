// Linux's flags and structures for making processes and waiting for them.
#pragma once

#include "syscalls/abi/types.hpp"

namespace rex64::sys::abi {

enum class Clone : u64 {
  exit_signal = 0xff,
  vm = 0x100,
  fs = 0x200,
  files = 0x400,
  sighand = 0x800,
  pidfd = 0x1000,
  vfork = 0x4000,
  parent = 0x8000,
  thread = 0x1'0000,
  sysvsem = 0x4'0000,
  set_tls = 0x8'0000,
  parent_set_tid = 0x10'0000,
  child_clear_tid = 0x20'0000,
  detached = 0x40'0000,
  child_set_tid = 0x100'0000,
  any_namespace = 0x7e02'0080,
  clear_sighand = 0x1'0000'0000,
  into_cgroup = 0x2'0000'0000,
  unknown = ~u64{0x3'ffff'ffff},
};

struct CloneArgs {
  static constexpr u64 first_version_size = 64;

  u64 flags = 0;
  u64 pidfd = 0;
  u64 child_tid = 0;
  u64 parent_tid = 0;
  u64 exit_signal = 0;
  u64 stack = 0;
  u64 stack_size = 0;
  u64 tls = 0;
  u64 set_tid = 0;
  u64 set_tid_size = 0;
  u64 cgroup = 0;
};
static_assert(sizeof(CloneArgs) == 88);

enum class ExecFlag : u32 { no_follow = 0x100, empty_path = 0x1000 };

enum class Wait : u32 {
  no_hang = 1,
  stopped = 2,
  exited = 4,
  continued = 8,
  keep = 0x100'0000,
  own_thread = 0x2000'0000,
  all = 0x4000'0000,
  clones = 0x8000'0000,
};

enum class IdType : u32 { all, pid, group, pidfd };

enum class PidfdFlag : u32 { nonblocking = 0x800 };

}  // namespace rex64::sys::abi
