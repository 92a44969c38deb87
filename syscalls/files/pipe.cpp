// pipe, and the two ends that it makes.
#include "syscalls/files/pipe.hpp"

#include <bit>

#include "host/programs.hpp"
#include "syscalls/files/calls.hpp"
#include "syscalls/files/descriptors.hpp"
#include "syscalls/files/host_file.hpp"
#include "syscalls/kernel.hpp"

namespace rex64::sys {

PipeFile::PipeFile(Kernel& kernel, std::shared_ptr<Pipe> pipe, u32 flags)
    : File(kernel, flags, pipe->status, "pipe:[" + std::to_string(pipe->status.id.inode) + ']'),
      pipe_(std::move(pipe)) {
  pipe_->readers += is_readable();
  pipe_->writers += is_writable();
}

PipeFile::~PipeFile() {
  if (is_readable() && --pipe_->readers == 0) consume(0);
  if (is_writable() && --pipe_->writers == 0) announce_input();
  close_unused_host_ends();
}

Result<> PipeFile::move_to_host(Task& task) {
  if (pipe_->is_on_host) return {};
  auto [reader, writer] = REX64_TRY(kernel_.host().programs()->make_pipe(pipe_->queue.bytes()));
  pipe_->host_reader = make_host_file(task, {std::move(reader), abi::o_rdonly, pipe_->status});
  pipe_->host_writer = make_host_file(task, {std::move(writer), abi::o_wronly, pipe_->status});
  pipe_->is_on_host = true;
  close_unused_host_ends();
  // Whoever waits has to wait for the host now.
  consume(pipe_->queue.size());
  announce_input();
  return {};
}

void PipeFile::close_unused_host_ends() {
  if (pipe_->readers == 0) pipe_->host_reader.reset();
  if (pipe_->writers == 0) pipe_->host_writer.reset();
}

Result<std::span<u8>> PipeFile::peek() {
  if (pipe_->queue.is_empty() && pipe_->writers > 0) return Errno::eagain;
  return pipe_->queue.bytes();
}

void PipeFile::consume(u64 size) {
  if (pipe_->room() < abi::pipe_buf) ++pipe_->edges.output;
  pipe_->queue.drop(size);
  if (pipe_->room() >= abi::pipe_buf || pipe_->readers == 0) pipe_->waiting_for_room.wake_all(kernel_);
}

void PipeFile::announce_input() {
  ++pipe_->edges.input;
  pipe_->waiting_for_input.wake_all(kernel_);
}

Result<> PipeFile::read(Task& task, Buffer& buffer, Offset offset) {
  if (pipe_->is_on_host) return pipe_->host_reader->read(task, buffer, offset);
  if (buffer.remaining() == 0) return {};
  const u64 before = buffer.done();
  const auto result = buffer.put(REX64_TRY(peek()));
  consume(buffer.done() - before);
  return result;
}

Result<> PipeFile::write(Task& task, Buffer& buffer, Offset offset) {
  if (pipe_->is_on_host) return pipe_->host_writer->write(task, buffer, offset);
  if (buffer.remaining() == 0) return {};
  if (pipe_->readers == 0) return Errno::epipe;
  // A write of up to PIPE_BUF bytes is never split.
  if (pipe_->room() < std::min(buffer.remaining(), abi::pipe_buf)) return Errno::eagain;
  const auto result = pipe_->queue.fill_from(buffer, pipe_->room());
  announce_input();
  return result && buffer.remaining() > 0 ? Errno::eagain : result;
}

u32 PipeFile::ready(Task& /*task*/) {
  u32 events = 0;
  if (is_readable()) events |= (pipe_->queue.is_empty() ? 0 : abi::poll_readable) | (pipe_->writers ? 0 : abi::pollhup);
  if (is_writable())
    events |= (pipe_->room() < abi::pipe_buf ? 0 : abi::poll_writable) | (pipe_->readers ? 0 : abi::pollerr);
  return events;
}

Nanoseconds PipeFile::watch(Task& task, u32 events) {
  if (host_end()) return host_end()->watch(task, events);
  if (is_readable()) pipe_->waiting_for_input.add(task);
  if (is_writable()) pipe_->waiting_for_room.add(task);
  return never;
}

Nanoseconds PipeFile::watch_edges(Task& task) {
  return host_end() ? host_end()->watch_edges(task) : File::watch_edges(task);
}

Edges PipeFile::edges(Task& task) {
  const Edges on_host = host_end() ? host_end()->edges(task) : Edges{};
  return {pipe_->edges.input + on_host.input, pipe_->edges.output + on_host.output};
}

Result<std::shared_ptr<File>> PipeFile::reopen(Task& /*task*/, u32 flags) {
  const bool lacks_end = (reads(flags) && !pipe_->host_reader) || (writes(flags) && !pipe_->host_writer);
  if (pipe_->is_on_host && lacks_end) return Errno::enxio;
  return std::make_shared<PipeFile>(kernel_, pipe_, flags);
}

Result<u64> pipe_size(File& file) {
  const auto* const end = dynamic_cast<PipeFile*>(&file);
  if (!end) return Errno::ebadf;
  return end->pipe().capacity;
}

Result<u64> set_pipe_size(Task& task, File& file, u32 size) {
  constexpr u64 unprivileged_limit = 1 << 20;
  auto* const end = dynamic_cast<PipeFile*>(&file);
  if (!end) return Errno::ebadf;
  if (size > 1U << 31) return Errno::einval;
  const u64 capacity = std::bit_ceil(std::max<u64>(size, abi::pipe_buf));
  if (capacity > unprivileged_limit && !task.credentials->is_privileged()) return Errno::eperm;
  if (capacity < end->pipe().queue.size()) return Errno::ebusy;
  end->pipe().capacity = capacity;
  end->consume(0);
  return capacity;
}

namespace {

SysResult sys_pipe2(Task& task, Out<i32> ends, u32 flags) {
  if (flags & ~(abi::o_cloexec | abi::o_nonblock)) return Errno::einval;
  const auto pipe = std::make_shared<Pipe>(task.kernel.memory(), make_status(task, abi::s_ififo | 0600));
  const auto end = [&](u32 access) { return std::make_shared<PipeFile>(task.kernel, pipe, flags | access); };
  return add_descriptor_pair(task, {end(abi::o_rdonly), end(abi::o_wronly)}, flags, ends);
}

SysResult sys_pipe(Task& task, Out<i32> ends) { return sys_pipe2(task, ends, 0); }

constexpr Syscall pipe_rows[] = {
    row<sys_pipe>(22, "pipe"),
    row<sys_pipe2>(293, "pipe2").except("No packet mode (O_DIRECT)."),
};

}  // namespace

Syscalls pipe_calls() { return pipe_rows; }

}  // namespace rex64::sys
