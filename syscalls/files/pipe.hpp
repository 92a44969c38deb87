// Pipes between guests, which touch the host only once a program of its own inherits them.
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

  // The ends of the host's pipe that has taken over, each for as long as a guest holds it.
  bool is_on_host = false;
  std::shared_ptr<File> host_reader;
  std::shared_ptr<File> host_writer;
};

class PipeFile final : public File {
 public:
  PipeFile(Kernel& kernel, std::shared_ptr<Pipe> pipe, u32 flags);
  ~PipeFile() override;

  Result<> read(Task& task, Buffer& buffer, Offset offset) override;
  Result<> write(Task& task, Buffer& buffer, Offset offset) override;
  u32 ready(Task& task) override;
  Nanoseconds watch(Task& task, u32 events) override;
  Nanoseconds watch_edges(Task& task) override;
  Edges edges(Task& task) override;
  Result<u64> readable_bytes() override { return host_end() ? host_end()->readable_bytes() : pipe_->queue.size(); }
  std::shared_ptr<host::File> host_file() const override { return host_end() ? host_end()->host_file() : nullptr; }
  Result<std::shared_ptr<File>> reopen(Task& task, u32 flags) override;
  host::FileStatus& own_status() override { return pipe_->status; }

  Result<> move_to_host(Task& task);

  Pipe& pipe() const { return *pipe_; }
  // Reading in two steps, for a reader that may not be able to pass all of it on.
  Result<std::span<u8>> peek();
  void consume(u64 size);

 private:
  File* host_end() const { return (is_readable() ? pipe_->host_reader : pipe_->host_writer).get(); }
  void close_unused_host_ends();
  void announce_input();

  std::shared_ptr<Pipe> pipe_;
};

// F_GETPIPE_SZ and F_SETPIPE_SZ.
Result<u64> pipe_size(File& file);
Result<u64> set_pipe_size(Task& task, File& file, u32 size);

}  // namespace rex64::sys
