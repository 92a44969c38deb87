// What poll, select and epoll_wait have in common.
#pragma once

#include "syscalls/files/descriptors.hpp"

namespace rex64::sys {

// A negative number of milliseconds, or a null pointer, is `never`.
constexpr Nanoseconds from_milliseconds(i32 timeout) { return timeout < 0 ? never : timeout * millisecond; }
template <class Time, Direction direction>
Result<Nanoseconds> load_timeout(Pointer<Time, direction> timeout) {
  return timeout ? REX64_TRY(timeout.load()).nanoseconds() : never;
}

Result<> use_signal_mask(Task& task, In<abi::SignalSet> mask, u64 size);

// For a call that has found nothing ready: whether its time is up. If not, it should watch its files and park.
bool has_timed_out(Task& task, Nanoseconds timeout);

// Files such as eventfds, which have no type and share one name for each kind.
class AnonymousFile : public File {
 public:
  AnonymousFile(Task& task, u32 flags, const std::string& kind)
      : File(task.kernel, abi::o_rdwr | flags, make_status(task, 0600), "anon_inode:[" + kind + ']') {}

  Result<u64> seek(i64 /*offset*/, u32 /*whence*/) override { return 0; }
};

}  // namespace rex64::sys
