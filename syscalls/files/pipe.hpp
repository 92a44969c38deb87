// Pipes between guests, which never touch the host.
#pragma once

#include "syscalls/files/file.hpp"

namespace rex64::sys {

struct Pipe {
  Pipe(emu::PhysicalMemory& memory, const host::FileStatus& first_status) : queue(memory), status(first_status) {}

  u64 room() const { return capacity - queue.size(); }

  ByteQueue queue;
  host::FileStatus status;
  u64 capacity = 64 << 10;
  u32 readers = 0;
  u32 writers = 0;
  Edges edges{};
  WaitQueue waiting_for_input;
  WaitQueue waiting_for_room;
};

class PipeFile final : public File {
 public:
  PipeFile(Kernel& kernel, std::shared_ptr<Pipe> pipe, u32 flags);
  ~PipeFile() override;

  Result<> read(Task& task, Buffer& buffer, Offset offset) override;
  Result<> write(Task& task, Buffer& buffer, Offset offset) override;
  u32 ready(Task& task) override;
  Nanoseconds watch(Task& task, u32 events) override;
  Edges edges(Task& /*task*/) override { return pipe_->edges; }
  Result<u64> readable_bytes() override { return pipe_->queue.size(); }
  Result<std::shared_ptr<File>> reopen(Task& task, u32 flags) override;
  host::FileStatus& own_status() override { return pipe_->status; }

  Pipe& pipe() const { return *pipe_; }
  // Reading in two steps, for a reader that may not be able to pass all of it on.
  Result<std::span<u8>> peek();
  void consume(u64 size);

 private:
  void announce_input();

  std::shared_ptr<Pipe> pipe_;
};

// F_GETPIPE_SZ and F_SETPIPE_SZ.
Result<u64> pipe_size(File& file);
Result<u64> set_pipe_size(Task& task, File& file, u32 size);

}  // namespace rex64::sys
