// Windows's headers, its handles, and the ways in which its calls fail.
#pragma once

// clang-format off
#include <winsock2.h>
#include <windows.h>
#include <winternl.h>
// clang-format on

#include <memory>

#include "host/result.hpp"

namespace rex64::host {

// Windows has no such numbers. These are what Linux gives its first user.
constexpr u32 own_user = 1000, own_group = 1000;

struct CloseOnRelease {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, CloseOnRelease>;

Errno from_windows_error(DWORD error);  // Winsock's too.
inline Errno last_error() { return from_windows_error(GetLastError()); }

inline Result<> checked(bool has_succeeded) { return has_succeeded ? Result<>() : last_error(); }
Result<> checked_status(NTSTATUS status);

inline Result<Handle> owned(HANDLE handle) {
  if (!handle || handle == INVALID_HANDLE_VALUE) return last_error();
  return Handle(handle);
}

inline Result<Handle> copy_of(HANDLE handle) {
  HANDLE copy = nullptr;
  DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0, false, DUPLICATE_SAME_ACCESS);
  return owned(copy);
}

// Windows counts time in these, from the year 1601.
constexpr i64 ticks_per_second = 10'000'000, nanoseconds_per_tick = 100;
constexpr i64 seconds_before_1970 = 11'644'473'600;

}  // namespace rex64::host
