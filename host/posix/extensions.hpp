// What POSIX has no call for. extensions_linux.cpp has Linux's own; extensions_portable.cpp makes do without.
#pragma once

#include <poll.h>
#include <sys/uio.h>

#include <chrono>

#include "host/file_system.hpp"

namespace rex64::host::extensions {

// The flags for open() that stand for O_PATH, O_TMPFILE and O_NOATIME.
Result<int> open_flags(u32 flags);

Result<std::unique_ptr<File>> descend(File& base, const std::string& names);

// A path that leads to an open file even if it has no name.
std::optional<std::string> path_of(int descriptor);
// Candidates for the process's open descriptors.
std::vector<int> possible_descriptors();

// Transfers without blocking and without touching the descriptor's mode, or fails with EOPNOTSUPP.
Result<u64> read_without_waiting(int descriptor, std::span<const iovec> pieces);
Result<u64> write_without_waiting(int descriptor, std::span<const iovec> pieces);

// Returns as poll() does.
int poll(std::span<pollfd> descriptors, std::chrono::nanoseconds timeout);
// As faccessat() for the effective user, also with AT_SYMLINK_NOFOLLOW.
Result<> check_access(int directory, const std::string& path, int access, int flags);

Result<> allocate(int descriptor, u32 mode, u64 offset, u64 size);
Result<> sync_data(int descriptor);
Result<> rename(Entry from, Entry to, u32 flags);
u64 volume_type(int descriptor);

Result<std::string> get_attribute(Entry entry, const std::string& name);
Result<> set_attribute(Entry entry, const std::string& name, const std::string& value, u32 flags);
Result<> remove_attribute(Entry entry, const std::string& name);
Result<std::string> list_attributes(Entry entry);

}  // namespace rex64::host::extensions
