// Syscalls, signals, threads, processes and pages, put into words.
#pragma once

#include "event.hpp"
#include "names.hpp"

namespace rex64::trace {

// As strace writes a call that has blocked or ended.
std::string in_words(const SyscallEvent& call);
// `was_blocked` when the call has already been shown as unfinished.
Event describe(const SyscallEvent& call, bool was_blocked);
Event describe(const SignalEvent& signal);
Event describe(const TaskEvent& change, const Names& names);
Event describe(const PageEvent& page, Names& names, u64 rsp);

// Such as "r-x", for a Mapping or a Segment.
std::string permissions_of(const auto& area) {
  return {area.readable ? 'r' : '-', area.writable ? 'w' : '-', area.executable ? 'x' : '-'};
}

}  // namespace rex64::trace
