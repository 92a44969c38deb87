// A POSIX descriptor as a File.
#pragma once

#include <sys/stat.h>
#include <sys/uio.h>

#include <algorithm>

#include "host/file.hpp"
#include "host/posix/errors.hpp"
#include "host/translation.hpp"

namespace rex64::host {

class PosixFile final : public File {
 public:
  // Takes a descriptor that is in non-blocking mode and is this process's alone.
  explicit PosixFile(int descriptor);
  PosixFile(const PosixFile&) = delete;
  PosixFile& operator=(const PosixFile&) = delete;
  ~PosixFile() override;

  // Takes a descriptor whose blocking mode other processes rely on, and so is never changed.
  static std::unique_ptr<PosixFile> shared_with_others(int descriptor);
  // Makes this such a descriptor, in blocking mode.
  void share_with_others();

  int descriptor() const { return descriptor_; }
  u32 open_flags() const;
  bool may_block() const { return largest_safe_write_ != 0; }
  bool has_read_ahead() const { return read_ahead_.has_value(); }

  Result<u64> read(Buffers buffers, std::optional<u64> offset) override;
  Result<u64> write(Buffers buffers, std::optional<u64> offset) override;
  Result<u64> seek(i64 offset, u32 whence) override;
  Result<u64> readable_bytes() override;
  u32 ready(u32 events) override;
  bool has_met_writer() override;
  Result<> set_append(bool append) override;
  Result<> truncate(u64 size) override;
  Result<> allocate(u32 mode, u64 offset, u64 size) override;
  Result<> sync(bool data_only) override;
  std::string path() override;
  Result<FileStatus> status() override;
  Result<VolumeStatus> volume_status() override;
  Result<std::vector<DirectoryEntry>> list() override;
  Result<std::unique_ptr<File>> reopen(u32 flags) override;
  Result<> lock_whole(LockKind kind) override;
  Result<> lock_range(const RangeLock& lock) override;
  Result<RangeLock> find_conflict(const RangeLock& lock) override;
  Result<std::unique_ptr<Mapping>> map(u64 offset, std::size_t size) override;
  Result<> make_writable(Mapping& mapping) override;
  Result<> restore(Mapping& mapping) override;
  Terminal* terminal() override;
  Socket* socket() override;

 private:
  void expect_blocking();
  Result<u64> read_shared(std::span<const iovec> pieces);
  Result<u64> write_shared(std::span<const iovec> pieces);

  int descriptor_;
  std::size_t largest_safe_write_ = 0;  // If it may block: how much it surely takes once poll() calls it writable.
  bool can_ask_not_to_wait_ = true;
  std::optional<u8> read_ahead_;  // A byte that has_met_writer() could not help taking.
  std::unique_ptr<Terminal> terminal_;
  std::unique_ptr<Socket> socket_;
};

inline int descriptor_of(const File& file) { return static_cast<const PosixFile&>(file).descriptor(); }

// Buffers in the form that readv() takes. There is always one, since the BSDs refuse a transfer with none at all.
class IoVector {
 public:
  explicit IoVector(Buffers buffers) : size_(std::max<std::size_t>(buffers.size(), 1)) {
    pieces_[0] = {};
    for (std::size_t i = 0; i < buffers.size(); ++i) pieces_[i] = {buffers[i].data(), buffers[i].size()};
  }
  std::span<iovec> pieces() { return {pieces_, size_}; }

 private:
  iovec pieces_[most_buffers];
  std::size_t size_;
};

// The guest keeps its own limit on descriptors, so the host's is raised as far as it goes once it is reached.
bool raise_descriptor_limit();
int new_descriptor(auto make) {
  const int descriptor = uninterrupted(make);
  return descriptor < 0 && errno == EMFILE && raise_descriptor_limit() ? uninterrupted(make) : descriptor;
}

// openat() with Linux's flags.
Result<std::unique_ptr<File>> open_at(int directory, const std::string& path, u32 flags, u32 mode = 0);
FileStatus to_file_status(const struct stat& status);
short poll_events_to_host(u32 events);
u32 poll_events_to_guest(short events);

std::unique_ptr<Terminal> make_terminal(int descriptor);
std::unique_ptr<Socket> make_socket(PosixFile& file);

}  // namespace rex64::host
