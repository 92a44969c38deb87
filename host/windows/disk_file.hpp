// A file, directory or link on a Windows volume.
#pragma once

#include "host/basic_file.hpp"
#include "host/windows/inode.hpp"
#include "host/windows/locks.hpp"
#include "host/windows/special_files.hpp"

namespace rex64::host {

class DiskFile : public BasicFile {
 public:
  using Opened = Result<std::unique_ptr<DiskFile>>;

  // A link is opened as itself. The volume is asked for its number unless the caller knows it.
  static Opened open(const std::shared_ptr<Inodes>& inodes, nt::Name name, nt::Opening opening,
                     std::optional<u64> volume = std::nullopt);
  // For a handle whose offset other processes share.
  static Opened inherit(const std::shared_ptr<Inodes>& inodes, Handle handle);
  DiskFile(std::shared_ptr<Inodes> inodes, nt::Opened opened, ACCESS_MASK access, FileId id);

  Opened open_child(std::wstring_view name, const nt::Opening& opening) const;
  Opened open_parent(const nt::Opening& opening) const;
  Opened open_again(const nt::Opening& opening) const;
  static ACCESS_MASK access_for(u32 flags);

  HANDLE handle() const { return handle_.get(); }
  // The handle that names and paths are reckoned from.
  HANDLE anchor() const { return inode_->since_move ? inode_->since_move.get() : handle(); }
  const std::shared_ptr<Inode>& inode() const { return inode_; }
  bool is_new() const { return is_new_; }
  u32 type() const { return kind_.type; }
  const std::string& link() const { return kind_.link; }

  // Judges by the owner's bits of a mode that a guest has set. Windows has its own say when the file is opened.
  Result<> check_guest_mode(u32 access) const;
  Result<> set_mode(u32 mode);
  Result<> set_times(FileTime accessed, FileTime modified);
  // Does to a file that has just been opened what open()'s flags ask.
  Result<> apply_flags(u32 flags);

  bool is_guest_root = false;  // Where the drives and /tmp appear.

  Result<u64> read(Buffers buffers, std::optional<u64> offset) override;
  Result<u64> write(Buffers buffers, std::optional<u64> offset) override;
  Result<u64> seek(i64 offset, u32 whence) override;
  Result<u64> readable_bytes() override;
  Result<> set_append(bool append) override;
  Result<> truncate(u64 size) override;
  Result<> allocate(u32 mode, u64 offset, u64 size) override;
  Result<> sync(bool data_only) override;
  std::string path() override;
  Result<FileStatus> status() override;
  Result<VolumeStatus> volume_status() override { return nt::volume_status(handle()); }
  Result<std::vector<DirectoryEntry>> list() override;
  Result<std::unique_ptr<File>> reopen(u32 flags) override;
  Result<> lock_whole(LockKind kind) override { return locks_.lock_whole(kind); }
  Result<> lock_range(const RangeLock& lock) override { return locks_.lock_range(lock); }
  Result<RangeLock> find_conflict(const RangeLock& lock) override { return locks_.find_conflict(lock); }
  Result<std::unique_ptr<Mapping>> map(u64 offset, std::size_t size) override;
  Result<> make_writable(Mapping& mapping) override;

 private:
  static Opened adopt(const std::shared_ptr<Inodes>& inodes, nt::Opened opened, ACCESS_MASK access,
                      std::optional<u64> volume);

  Opened stand_in_for_link(std::wstring_view name, const std::string& target) const;
  std::string first_bytes(std::size_t count) const;
  u32 permissions(const FILE_BASIC_INFORMATION& basics, u64 size);
  FileTime exact_time(LARGE_INTEGER modified) const;
  Result<> punch_hole(u64 start, u64 end);
  Result<u64> position() const;
  Result<u64> move_to(u64 offset);
  Result<u64> transfer(Buffers buffers, std::optional<u64> offset, auto move_batch);

  std::shared_ptr<Inodes> inodes_;
  std::shared_ptr<Inode> inode_;
  Handle handle_;
  Locks locks_;
  ACCESS_MASK access_;
  bool is_new_;
  SpecialFile kind_{s_ifreg};
  std::optional<bool> looks_executable_;
  std::optional<u64> own_position_ = 0;  // Without it, the handle's is used.
  bool appends_ = false;
  bool syncs_ = false;
};

}  // namespace rex64::host
