// A file that is open on the host. No call here waits for another process: it fails with EAGAIN instead.
#pragma once

#include <compare>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/file_values.hpp"
#include "host/result.hpp"

namespace rex64::host {

class Socket;
class Terminal;

struct FileTime {
  i64 seconds = 0;
  i64 nanoseconds = 0;
  bool operator==(const FileTime&) const = default;
};

struct FileId {
  u64 device = 0;
  u64 inode = 0;
  auto operator<=>(const FileId&) const = default;
};

struct FileStatus {
  FileId id{};
  u32 mode = 0;
  u32 links = 1;
  u32 user = 0;
  u32 group = 0;
  u64 special_device = 0;
  u64 size = 0;
  u64 block_size = 4096;
  u64 blocks = 0;
  FileTime accessed{};
  FileTime modified{};
  FileTime changed{};

  u32 type() const { return mode & s_ifmt; }
};

struct VolumeStatus {
  u64 type = 0;
  u64 block_size = 4096;
  u64 blocks = 0;
  u64 free_blocks = 0;
  u64 available_blocks = 0;
  u64 inodes = 0;
  u64 free_inodes = 0;
  u64 id = 0;
  u64 longest_name = 255;
  u64 flags = 0;
};

struct DirectoryEntry {
  std::string name;
  u64 inode = 0;
  u32 type = 0;  // As in a mode, or 0 when unknown.
};

enum class LockKind : u8 { shared, exclusive, none };

// A lock on the bytes from `first` to `last`, both included.
struct RangeLock {
  LockKind kind = LockKind::none;
  i64 first = 0;
  i64 last = 0;
  i32 process = -1;
};

// A part of a file in the host's memory, shared with every process that maps it.
// If the file is cut short from outside, the pages that are lost read as zeroes.
class Mapping {
 public:
  virtual ~Mapping() = default;
  // Always the same address. It shows the file up to the size that it has when this is called.
  virtual u8* bytes() = 0;
  virtual Result<> flush() = 0;
};

// Pieces of memory that one transfer fills or drains in order.
using Buffers = std::span<const std::span<u8>>;
constexpr std::size_t most_buffers = 1024;

inline u64 size_of(Buffers buffers) {
  u64 size = 0;
  for (const auto piece : buffers) size += piece.size();
  return size;
}

class File {
 public:
  virtual ~File() = default;

  // Without an offset these use and advance the file's own.
  virtual Result<u64> read(Buffers buffers, std::optional<u64> offset) = 0;
  virtual Result<u64> write(Buffers buffers, std::optional<u64> offset) = 0;
  virtual Result<u64> seek(i64 offset, u32 whence) = 0;
  virtual Result<u64> readable_bytes() = 0;
  // Which of the poll events hold now.
  virtual u32 ready(u32 events) = 0;
  // For the reading end of a FIFO: whether a blocking open would have returned.
  virtual bool has_met_writer() = 0;

  virtual Result<> set_append(bool append) = 0;
  virtual Result<> truncate(u64 size) = 0;
  virtual Result<> allocate(u32 mode, u64 offset, u64 size) = 0;
  virtual Result<> sync(bool data_only) = 0;

  // What the host calls it: a path, something like "pipe:[7]", or nothing if the host cannot tell.
  virtual std::string path() = 0;
  virtual Result<FileStatus> status() = 0;
  virtual Result<VolumeStatus> volume_status() = 0;
  virtual Result<std::vector<DirectoryEntry>> list() = 0;

  // The same file with an offset and locks of its own, even if it has lost its name. Not every host can.
  virtual Result<std::unique_ptr<File>> reopen(u32 flags) = 0;

  // Locks belong to this open file.
  virtual Result<> lock_whole(LockKind kind) = 0;
  virtual Result<> lock_range(const RangeLock& lock) = 0;
  // A lock that stands in the way of this one, or one of kind `none`.
  virtual Result<RangeLock> find_conflict(const RangeLock& lock) = 0;

  // Maps for reading. The offset is a multiple of 64 KiB, and the end may lie beyond the file's.
  virtual Result<std::unique_ptr<Mapping>> map(u64 offset, std::size_t size) = 0;
  // Lets a mapping of the same file, made through any descriptor, be written to.
  virtual Result<> make_writable(Mapping& mapping) = 0;
  // Makes the pages that a mapping has lost the file's again, on hosts where it can lose them.
  virtual Result<> restore(Mapping& /*mapping*/) { return {}; }

  // Null unless the file is one.
  virtual Terminal* terminal() = 0;
  virtual Socket* socket() = 0;
};

}  // namespace rex64::host
