// A file whose bytes are the host's: a regular file, a FIFO or a device. Sockets, terminals and directories build on
// it.
#pragma once

#include "syscalls/files/file.hpp"
#include "syscalls/files/path.hpp"

namespace rex64::sys {

// A host's file as it was opened.
struct Opened {
  std::shared_ptr<host::File> handle;
  u32 flags = 0;
  host::FileStatus status{};
  std::string path{};
  Origin origin = Origin::host;
};

class HostFile : public File {
 public:
  HostFile(Kernel& kernel, const Opened& opened);
  ~HostFile() override;

  Result<> read(Task& task, Buffer& buffer, Offset offset) override;
  Result<> write(Task& task, Buffer& buffer, Offset offset) override;
  Nanoseconds watch(Task& task, u32 events) override;
  Nanoseconds watch_edges(Task& task) override;
  Edges edges(Task& /*task*/) override { return edges_; }
  bool supports_epoll() const override { return is_stream(); }

  bool is_seekable() const override { return !is_stream(); }
  Result<u64> seek(i64 offset, u32 whence) override { return handle_->seek(offset, whence); }
  Result<> truncate(u64 size) override;
  Result<> allocate(u32 mode, u64 offset, u64 size) override;
  Result<> sync(bool data_only) override;
  Result<host::FileStatus> status() override { return handle_->status(); }
  Result<u64> readable_bytes() override { return handle_->readable_bytes(); }
  Result<MappedFile> map(bool is_shared, emu::Protection protection) override;
  Result<std::shared_ptr<File>> reopen(Task& task, u32 flags) override;
  std::shared_ptr<host::File> host_file() const override { return handle_; }

 protected:
  // The host says only whether a file is ready. So an edge is counted once the guest has done what it needs an
  // edge after: it has read, or has found no room to write.
  void count_edges(u32 events);
  // Runs `send`, which returns how much of a view it took, within the limit on output.
  template <class Send>
  Result<> send_from(Buffer& buffer, Send send) {
    return finish_output(buffer, send(REX64_TRY(start_output(buffer))));
  }

  std::shared_ptr<host::File> handle_;

 private:
  bool is_stream() const { return is_stream_; }
  Result<host::Buffers> start_output(const Buffer& buffer);
  Result<> finish_output(Buffer& buffer, Result<u64> size);
  Result<u64> write_position(Offset offset);

  bool is_stream_;
  Edges edges_;
  WaitQueue edge_waiters_;
};

// Makes the right kind of File.
std::shared_ptr<File> make_host_file(Task& task, const Opened& opened);
// For a file that was inherited, or that came through a socket.
Result<std::shared_ptr<File>> adopt_outside_file(Task& task, std::shared_ptr<host::File> handle, u32 flags);

}  // namespace rex64::sys
