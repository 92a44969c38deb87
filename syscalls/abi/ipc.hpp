// System V IPC as Linux has it.
#pragma once

#include <array>

#include "syscalls/abi/types.hpp"

namespace rex64::sys::abi {

constexpr i32 private_key = 0;

enum class IpcGet : u32 { mode = 0777, create = 01000, exclusive = 02000 };

enum class IpcCommand : i32 {
  remove = 0,
  set = 1,
  stat = 2,
  get_pid = 11,  // From here on, for semaphores.
  get_value = 12,
  get_all = 13,
  count_decreasers = 14,
  count_zero_waiters = 15,
  set_value = 16,
  set_all = 17,
};

struct IpcPermissions {
  static constexpr u32 marked_for_removal = 01000;

  i32 key = private_key;
  Uid uid = 0;
  Gid gid = 0;
  Uid creator_uid = 0;
  Gid creator_gid = 0;
  u32 mode = 0;
  std::array<u64, 3> unused{};
};
static_assert(sizeof(IpcPermissions) == 48);

enum class ShmAttach : u32 { read_only = 010000, round = 020000, remap = 040000, execute = 0100000 };

struct ShmStatus {
  IpcPermissions permissions{};
  u64 size = 0;
  i64 attach_time = 0;
  i64 detach_time = 0;
  i64 change_time = 0;
  Pid creator = 0;
  Pid last_user = 0;
  u64 attachments = 0;
  std::array<u64, 2> unused{};
};
static_assert(sizeof(ShmStatus) == 112);

struct SemStatus {
  IpcPermissions permissions{};
  i64 operation_time = 0;
  u64 unused_1 = 0;
  i64 change_time = 0;
  u64 unused_2 = 0;
  u64 count = 0;
  std::array<u64, 2> unused{};
};
static_assert(sizeof(SemStatus) == 104);

struct SemOperation {
  static constexpr u16 no_wait = 04000;
  static constexpr u16 undo = 0x1000;

  u16 index = 0;
  i16 change = 0;
  u16 flags = 0;
};

enum class MsgFlag : u32 { no_wait = 04000, truncate = 010000, except = 020000, copy = 040000 };

struct MsgStatus {
  IpcPermissions permissions{};
  i64 send_time = 0;
  i64 receive_time = 0;
  i64 change_time = 0;
  u64 bytes = 0;
  u64 messages = 0;
  u64 capacity = 16384;
  Pid last_sender = 0;
  Pid last_receiver = 0;
  std::array<u64, 2> unused{};
};
static_assert(sizeof(MsgStatus) == 120);

}  // namespace rex64::sys::abi
