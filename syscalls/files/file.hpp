// An open file description: what a descriptor refers to, and what dup and fork share.
#pragma once

#include "syscalls/abi/poll.hpp"
#include "syscalls/files/buffer.hpp"
#include "syscalls/files/files.hpp"

namespace rex64::sys {

struct Directory;

// Without one, a transfer uses the file's own position.
using Offset = std::optional<u64>;

// Counts the changes that an edge-triggered epoll reports.
struct Edges {
  u64 input = 0;
  u64 output = 0;
};

// The defaults are those of a file that can do nothing, and is always ready to say so.
class File : public std::enable_shared_from_this<File> {
 public:
  // `name` is what /proc/PID/fd shows: a path, or something like "pipe:[7]".
  File(Kernel& kernel, u32 flags, const host::FileStatus& status, std::string name);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  virtual ~File();

  // Transfers advance the buffer and never wait. They may fail, with EAGAIN too, after moving some bytes.
  virtual Result<> read(Task& /*task*/, Buffer& /*buffer*/, Offset /*offset*/) { return Errno::einval; }
  virtual Result<> write(Task& /*task*/, Buffer& /*buffer*/, Offset /*offset*/) { return Errno::einval; }
  // What a call returns, instead of starting a transfer, when job control holds it back.
  virtual std::optional<SysResult> hold_back(Task& /*task*/, u32 /*event*/) { return std::nullopt; }
  // What a call returns when its transfer met EAGAIN.
  virtual SysResult block(Task& task, u32 event);

  // The poll events that hold now. Asking for them is the caller's business if host_file() exists.
  virtual u32 ready(Task& /*task*/) { return abi::poll_readable | abi::poll_writable; }
  // Has the thread woken when `events` may hold. Returns when to look again even without that.
  virtual Nanoseconds watch(Task& /*task*/, u32 /*events*/) { return never; }
  virtual Nanoseconds watch_edges(Task& task) { return watch(task, ~0U); }
  virtual Edges edges(Task& /*task*/) { return {}; }
  virtual bool supports_epoll() const { return true; }

  virtual bool is_seekable() const { return false; }
  virtual Result<u64> seek(i64 /*offset*/, u32 /*whence*/) { return Errno::espipe; }
  virtual Result<> truncate(u64 /*size*/) { return Errno::einval; }
  virtual Result<> allocate(u32 /*mode*/, u64 /*offset*/, u64 /*size*/) { return Errno::enodev; }
  virtual Result<> sync(bool /*data_only*/) { return Errno::einval; }
  virtual Result<host::FileStatus> status() { return own_status(); }
  virtual Result<u64> readable_bytes() { return Errno::enotty; }
  virtual SysResult control(Task& /*task*/, abi::Ioctl /*request*/, u64 /*argument*/) { return Errno::enotty; }
  virtual Result<MappedFile> map(bool /*is_shared*/, emu::Protection /*protection*/) { return Errno::enodev; }
  // A new description of the same file, as opening /proc/PID/fd/N gives.
  virtual Result<std::shared_ptr<File>> reopen(Task& /*task*/, u32 /*flags*/) { return Errno::enxio; }

  virtual std::shared_ptr<host::File> host_file() const { return nullptr; }
  virtual const Directory* directory() const { return nullptr; }

  u32 flags() const { return flags_; }
  void set_flag(u32 flag, bool is_set) { flags_ = is_set ? flags_ | flag : flags_ & ~flag; }
  bool has_flag(u32 flag) const { return (flags_ & flag) != 0; }
  bool is_readable() const { return reads(flags_); }
  bool is_writable() const { return writes(flags_); }
  static bool reads(u32 flags) { return !(flags & abi::o_path) && !(flags & abi::o_wronly); }
  static bool writes(u32 flags) {
    return (flags & abi::o_accmode) == abi::o_wronly || (flags & abi::o_accmode) == abi::o_rdwr;
  }

  u32 type() const { return status_.type(); }
  host::FileId id() const { return status_.id; }
  const std::string& name() const { return name_; }
  // Tells descriptions apart, in the same order on every run.
  u64 serial() const { return serial_; }
  // What status() reports of a file that exists only in the emulator.
  virtual host::FileStatus& own_status() { return status_; }

  abi::FileOwner owner{};
  // It came from outside a confined guest's root, so it gives the access that it was opened for and no more.
  bool is_foreign = false;
  // What is written to it counts towards the limit on output.
  bool is_output = false;

 protected:
  // For what it holds besides itself.
  void set_extra_memory(u64 bytes) { charge_.set(typical_size + bytes); }

  Kernel& kernel_;

 private:
  static constexpr u64 typical_size = 512;

  Charge charge_;
  u32 flags_;
  host::FileStatus status_;
  std::string name_;
  u64 serial_;
};

// Blocks a call that has one descriptor. The call keeps the file, even if another thread closes that descriptor.
SysResult wait_for(Task& task, File& file, u32 event);

host::FileTime file_time_now(Task& task);
// The status of a new file that exists only in the emulator.
host::FileStatus make_status(Task& task, u32 mode);

// Where lseek leads in a file without holes.
Result<u64> seek_within(u64 position, u64 size, i64 offset, u32 whence);

// Shortens a write at `position` to RLIMIT_FSIZE, or refuses it with SIGXFSZ.
Result<> limit_file_size(Task& task, Buffer& buffer, u64 position);
Result<> check_file_size(Task& task, u64 size);

// Finds which of `events` hold for many files, with one call to the host. Errors and hang-ups are always found.
struct Probe {
  File* file = nullptr;
  u32 events = 0;
  u32 ready = 0;
};
void probe_all(Task& task, std::span<Probe> probes);

}  // namespace rex64::sys
