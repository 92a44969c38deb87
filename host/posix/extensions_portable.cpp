// The extensions on hosts other than Linux.
#ifndef REX64_LINUX_HOST

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <numeric>

#include "host/posix/extensions.hpp"
#include "host/posix/file.hpp"

namespace rex64::host::extensions {

Result<int> open_flags(u32 flags) {
  if (flags & o_tmpfile) return Errno::eopnotsupp;
  return O_RDONLY;  // Which stands in for O_PATH.
}

Result<std::unique_ptr<File>> descend(File&, const std::string&) { return Errno::enosys; }

std::optional<std::string> path_of(int) { return std::nullopt; }

std::vector<int> possible_descriptors() {
  std::vector<int> descriptors(256);
  std::iota(descriptors.begin(), descriptors.end(), 0);
  return descriptors;
}

Result<u64> read_without_waiting(int, std::span<const iovec>) { return Errno::eopnotsupp; }
Result<u64> write_without_waiting(int, std::span<const iovec>) { return Errno::eopnotsupp; }

Result<> allocate(int, u32, u64, u64) { return Errno::eopnotsupp; }

Result<> sync_data(int descriptor) { return checked(fsync(descriptor)); }

Result<> rename(Entry from, Entry to, u32 flags) {
  if (flags) return Errno::einval;  // As on a Linux file system that lacks them.
  return checked(renameat(descriptor_of(from.base), from.name.c_str(), descriptor_of(to.base), to.name.c_str()));
}

u64 volume_type(int) {
  constexpr u64 fuse = 0x65735546;  // Programs assume the least of it.
  return fuse;
}

Result<std::string> get_attribute(Entry, const std::string&) { return Errno::eopnotsupp; }
Result<> set_attribute(Entry, const std::string&, const std::string&, u32) { return Errno::eopnotsupp; }
Result<> remove_attribute(Entry, const std::string&) { return Errno::eopnotsupp; }
Result<std::string> list_attributes(Entry) { return Errno::eopnotsupp; }

}  // namespace rex64::host::extensions

#endif
