// Linux's structures for poll, select, epoll and the descriptors that carry events.
#pragma once

#include "syscalls/abi/files.hpp"

namespace rex64::sys::abi {

constexpr u32 poll_readable = pollin | pollrdnorm;
constexpr u32 poll_writable = pollout | pollwrnorm;
constexpr u32 poll_always = pollerr | pollhup;

struct Pollfd {
  i32 descriptor = 0;
  u16 events = 0;
  u16 ready = 0;
};

struct SizedSignalSet {
  u64 address = 0;
  u64 size = 0;
};

enum class EpollOperation : i32 { add = 1, remove = 2, modify = 3 };
constexpr u32 epollexclusive = 1U << 28, epolloneshot = 1U << 30, epollet = 1U << 31;

struct EpollEvent {
  u32 events = 0;
  std::array<u32, 2> data{};  // One 64-bit word, which x86-64 leaves unaligned.
};
static_assert(sizeof(EpollEvent) == 12);

constexpr u32 efd_semaphore = 1;
constexpr u32 tfd_timer_abstime = 1, tfd_timer_cancel_on_set = 2;

struct SignalfdSiginfo {
  i32 signal = 0;
  i32 error = 0;
  i32 code = 0;
  i32 pid = 0;
  u32 uid = 0;
  i32 descriptor = 0;
  i32 timer = 0;
  u32 band = 0;
  u32 overruns = 0;
  u32 trap = 0;
  i32 status = 0;
  i32 integer = 0;
  u64 pointer = 0;
  i64 user_time = 0;
  i64 system_time = 0;
  std::array<u64, 7> unused{};
};
static_assert(sizeof(SignalfdSiginfo) == 128);

}  // namespace rex64::sys::abi
