// A File that can do nothing, and says so as a pipe on Linux would. Each kind of file overrides what it can do.
#pragma once

#include "host/file.hpp"

namespace rex64::host {

constexpr u32 poll_readable = pollin | pollrdnorm, poll_writable = pollout | pollwrnorm;

// Where lseek leads from `current`, in a file of this size.
inline Result<u64> seek_without_holes(u64 current, u64 size, i64 offset, u32 whence) {
  if (whence > seek_hole) return Errno::einval;
  if (whence >= seek_data && u64(offset) >= size) return Errno::enxio;
  const u64 targets[] = {u64(offset), current + u64(offset), size + u64(offset), u64(offset), size};
  if (i64(targets[whence]) < 0) return Errno::einval;
  return targets[whence];
}

class BasicFile : public File {
 public:
  Result<u64> read(Buffers, std::optional<u64>) override { return Errno::ebadf; }
  Result<u64> write(Buffers, std::optional<u64>) override { return Errno::ebadf; }
  Result<u64> seek(i64, u32) override { return Errno::espipe; }
  Result<u64> readable_bytes() override { return 0; }
  u32 ready(u32 events) override { return events & (poll_readable | poll_writable); }
  bool has_met_writer() override { return true; }
  Result<> set_append(bool) override { return {}; }
  Result<> truncate(u64) override { return Errno::einval; }
  Result<> allocate(u32, u64, u64) override { return Errno::espipe; }
  Result<> sync(bool) override { return Errno::einval; }
  std::string path() override { return {}; }
  Result<VolumeStatus> volume_status() override { return VolumeStatus{}; }
  Result<std::vector<DirectoryEntry>> list() override { return Errno::enotdir; }
  Result<std::unique_ptr<File>> reopen(u32) override { return Errno::eopnotsupp; }
  Result<> lock_whole(LockKind) override { return Errno::enolck; }
  Result<> lock_range(const RangeLock&) override { return Errno::enolck; }
  Result<RangeLock> find_conflict(const RangeLock&) override { return RangeLock{}; }
  Result<std::unique_ptr<Mapping>> map(u64, std::size_t) override { return Errno::enodev; }
  Result<> make_writable(Mapping&) override { return Errno::enodev; }
  Terminal* terminal() override { return nullptr; }
  Socket* socket() override { return nullptr; }
};

}  // namespace rex64::host
