// One of the outside's files, with its status masked and its changes noted.
#pragma once

#include "host/deterministic/world.hpp"

namespace rex64::host::deterministic {

class MaskedFile final : public File {
 public:
  MaskedFile(World& world, std::unique_ptr<File> outside) : world_(world), outside_(std::move(outside)) {}

  Result<u64> read(Buffers buffers, std::optional<u64> offset) override { return outside_->read(buffers, offset); }
  Result<u64> write(Buffers buffers, std::optional<u64> offset) override;
  Result<u64> seek(i64 offset, u32 whence) override;
  Result<u64> readable_bytes() override { return outside_->readable_bytes(); }
  u32 ready(u32 events) override { return outside_->ready(events); }
  bool has_met_writer() override { return outside_->has_met_writer(); }

  Result<> set_append(bool append) override { return outside_->set_append(append); }
  Result<> truncate(u64 size) override { return modify(outside_->truncate(size)); }
  Result<> allocate(u32 mode, u64 offset, u64 size) override { return modify(outside_->allocate(mode, offset, size)); }
  Result<> sync(bool data_only) override { return outside_->sync(data_only); }

  std::string path() override { return {}; }
  Result<FileStatus> status() override;
  Result<VolumeStatus> volume_status() override;
  Result<std::vector<DirectoryEntry>> list() override;
  Result<std::unique_ptr<File>> reopen(u32 flags) override;

  Result<> lock_whole(LockKind kind) override { return outside_->lock_whole(kind); }
  Result<> lock_range(const RangeLock& lock) override { return outside_->lock_range(lock); }
  Result<RangeLock> find_conflict(const RangeLock& lock) override { return outside_->find_conflict(lock); }

  Result<std::unique_ptr<Mapping>> map(u64 offset, std::size_t size) override { return outside_->map(offset, size); }
  Result<> make_writable(Mapping& mapping) override { return modify(outside_->make_writable(mapping)); }
  Result<> restore(Mapping& mapping) override { return outside_->restore(mapping); }

  Terminal* terminal() override { return outside_->terminal(); }
  Socket* socket() override;

  File& outside() const { return *outside_; }
  Inode& inode();
  // Notes that the contents have changed, if `result` says so.
  Result<> modify(Result<> result = {});

  bool shows_real_time = false;
  bool is_private = false;  // Only guests can make it ready.

 private:
  World& world_;
  std::unique_ptr<File> outside_;
  std::shared_ptr<Inode> inode_;  // Null until it is needed, which it is not for most folders on a path.
  std::unique_ptr<Socket> socket_;
};

// The outside's file behind a MaskedFile or a Stream.
File& unmask(File& file);

}  // namespace rex64::host::deterministic
