// Turns the way POSIX calls fail into a Result.
#pragma once

#include <cerrno>

#include "host/result.hpp"

namespace rex64::host {

Errno from_host_errno(int number);
inline Errno last_error() { return from_host_errno(errno); }

// For a call that returns a negative number when it fails.
inline Result<> checked(i64 returned) {
  if (returned < 0) return last_error();
  return {};
}
inline Result<u64> counted(i64 returned) {
  if (returned < 0) return last_error();
  return u64(returned);
}

auto uninterrupted(auto call) {
  auto returned = call();
  while (returned < 0 && errno == EINTR) returned = call();
  return returned;
}

}  // namespace rex64::host
