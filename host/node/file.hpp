// One of Node's descriptors as a File.
#pragma once

#include <set>

#include "host/file.hpp"

namespace rex64::host::node {

class NodeFile;

// Node reaches a name only by its whole path, and has no locks. So open files are listed, to keep their paths true
// when a guest renames or removes something, and to settle flock among them.
using OpenFiles = std::set<NodeFile*>;

class NodeFile final : public File {
 public:
  // An empty path says that the descriptor is a standard stream, at this offset.
  NodeFile(OpenFiles& open_files, int descriptor, u32 flags, std::string path, u64 offset = 0);
  NodeFile(const NodeFile&) = delete;
  NodeFile& operator=(const NodeFile&) = delete;
  ~NodeFile() override;

  static Result<std::unique_ptr<File>> open(OpenFiles& open_files, const std::string& path, u32 flags, u32 mode);

  int descriptor() const { return descriptor_; }
  // Fails with ENOENT once the file has lost its name.
  Result<std::string> location() const;
  // What was at or below `from` is now at `to`, or nowhere if that is empty.
  void follow_move(const std::string& from, const std::string& to);

  std::string path() override { return path_; }
  Result<u64> read(Buffers buffers, std::optional<u64> offset) override;
  Result<u64> write(Buffers buffers, std::optional<u64> offset) override;
  Result<u64> seek(i64 offset, u32 whence) override;
  Result<u64> readable_bytes() override;
  u32 ready(u32 events) override;
  bool has_met_writer() override;
  Result<> set_append(bool append) override;
  Result<> truncate(u64 size) override;
  Result<> allocate(u32 /*mode*/, u64 /*offset*/, u64 /*size*/) override { return Errno::eopnotsupp; }
  Result<> sync(bool data_only) override;
  Result<FileStatus> status() override;
  Result<VolumeStatus> volume_status() override;
  Result<std::vector<DirectoryEntry>> list() override;
  Result<std::unique_ptr<File>> reopen(u32 flags) override;
  Result<> lock_whole(LockKind kind) override;
  // The kernel settles these among its guests, and other processes cannot be told.
  Result<> lock_range(const RangeLock& /*lock*/) override { return {}; }
  Result<RangeLock> find_conflict(const RangeLock& /*lock*/) override { return RangeLock{}; }
  Result<std::unique_ptr<Mapping>> map(u64 /*offset*/, std::size_t /*size*/) override { return Errno::enodev; }
  Result<> make_writable(Mapping& /*mapping*/) override { return Errno::enodev; }
  Terminal* terminal() override;
  Socket* socket() override { return nullptr; }

 private:
  bool is_standard_stream() const { return descriptor_ <= 2; }
  Result<u64> transfer(const char* function, Buffers buffers, std::optional<u64> offset);
  Result<u64> read_stream(Buffers buffers);
  void look_ahead();

  OpenFiles& open_files_;
  int descriptor_;
  u32 flags_;
  std::string path_;
  FileId id_;
  bool is_stream_;
  bool appends_;
  LockKind lock_ = LockKind::none;
  std::unique_ptr<Terminal> terminal_;

  // Node cannot seek. The descriptor's own offset, which other processes may share, is used while the two agree.
  u64 offset_;
  u64 descriptor_offset_;

  // Nor can it poll: only a transfer tells whether a stream is ready.
  std::optional<Result<u64>> read_ahead_;  // The outcome of reading into `byte_ahead_`.
  u8 byte_ahead_ = 0;
  bool was_full_ = false;
  bool has_stopped_blocking_ = false;
};

Result<FileStatus> status_of(const std::string& path);
std::string join(const std::string& directory, const std::string& name);

std::unique_ptr<Terminal> make_terminal();

}  // namespace rex64::host::node
