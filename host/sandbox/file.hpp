// An opening of an inode in memory.
#pragma once

#include "host/basic_file.hpp"
#include "host/sandbox/volume.hpp"

namespace rex64::host::sandbox {

class MemoryFile final : public BasicFile {
 public:
  // It checks the permissions, and truncates if the flags say so.
  static Result<std::unique_ptr<File>> open(Volume& volume, Inode& inode, u32 flags);

  MemoryFile(Volume& volume, Inode& inode, u32 flags);
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() override;

  Inode& inode() const { return inode_; }

  Result<u64> read(Buffers buffers, std::optional<u64> offset) override;
  Result<u64> write(Buffers buffers, std::optional<u64> offset) override;
  Result<u64> seek(i64 offset, u32 whence) override;
  Result<u64> readable_bytes() override { return std::max(inode_.status.size, offset_) - offset_; }
  Result<> set_append(bool append) override;
  Result<> truncate(u64 size) override { return volume_.resize(inode_, size); }
  Result<> allocate(u32 mode, u64 offset, u64 size) override;
  Result<> sync(bool /*data_only*/) override { return {}; }
  Result<FileStatus> status() override { return inode_.status; }
  Result<VolumeStatus> volume_status() override { return volume_.status(); }
  Result<std::vector<DirectoryEntry>> list() override;
  Result<std::unique_ptr<File>> reopen(u32 flags) override { return open(volume_, inode_, flags); }
  Result<> lock_whole(LockKind kind) override;
  // The kernel settles these among its guests, and there is nobody else.
  Result<> lock_range(const RangeLock& /*lock*/) override { return {}; }

 private:
  Volume& volume_;
  Inode& inode_;
  bool appends_;
  u64 offset_ = 0;
};

}  // namespace rex64::host::sandbox
