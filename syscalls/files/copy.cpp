// Copying from one descriptor to another: sendfile, copy_file_range, splice and tee.
#include "syscalls/files/calls.hpp"
#include "syscalls/files/io.hpp"
#include "syscalls/files/pipe.hpp"
#include "syscalls/signal/signals.hpp"

namespace rex64::sys {
namespace {

constexpr u64 step_size = 128 << 10;

// One side of a copy. With a pointer to an offset, the file's own position is left alone.
struct Side {
  File& file;
  InOut<i64> pointer;
  Offset offset{};

  static Result<Side> of(Result<File*> file, InOut<i64> pointer) {
    Side side{*REX64_TRY(file), pointer};
    if (!pointer) return side;
    if (!side.file.is_seekable()) return Errno::espipe;
    side.offset = REX64_TRY(pointer.load());
    if (*side.offset > abi::largest_offset) return Errno::einval;
    return side;
  }

  Result<> advance(u64 size) { return offset ? pointer.store(i64(*offset += size)) : Result<>(); }
  PipeFile* pipe() const { return file.host_file() ? nullptr : dynamic_cast<PipeFile*>(&file); }
};

// Nothing is taken from the source that the destination has not accepted.
class Copy {
 public:
  Copy(Task& task, Side from, Side to) : task_(task), from_(from), to_(to) {}

  // A copy between files that never wait runs to its end; any other stops once it would have to wait.
  SysResult run(u64 size, bool may_wait, bool consumes = true) {
    size = std::min(size, abi::largest_transfer);
    u64 done = 0;
    while (done < size) {
      const auto moved = step(std::min(size - done, step_size), consumes);
      if (moved.failed_with(Errno::epipe)) raise_signal(task_, abi::sigpipe);
      if (moved.failed_with(Errno::eagain) && done == 0 && may_wait) {
        return is_writing_ ? to_.file.block(task_, abi::pollout) : from_.file.block(task_, abi::pollin);
      }
      if (!moved && done == 0) return moved;
      done += moved.value_or(0);
      if (moved.value_or(0) < step_size || from_.file.type() != abi::s_ifreg) break;
    }
    return done;
  }

 private:
  Result<u64> step(u64 size, bool consumes) {
    is_writing_ = false;
    if (PipeFile* const pipe = from_.pipe()) {
      const std::span<u8> bytes = REX64_TRY(pipe->peek());
      const u64 written = REX64_TRY(write(bytes.first(std::min<u64>(size, bytes.size()))));
      if (consumes) pipe->consume(written);
      return written;
    }
    if (from_.file.is_seekable()) {
      const u64 position = from_.offset ? *from_.offset : REX64_TRY(from_.file.seek(0, abi::seek_cur));
      const std::span<u8> bytes = REX64_TRY(read(size, position));
      const u64 written = REX64_TRY(write(bytes));
      if (!from_.offset) REX64_TRY(from_.file.seek(i64(position + written), abi::seek_set));
      REX64_TRY(from_.advance(written));
      return written;
    }
    // Bytes from a stream of the host's cannot be put back, and only our own pipes promise to take them.
    PipeFile* const pipe = to_.pipe();
    if (!pipe) return Errno::einval;
    if (pipe->pipe().readers == 0) return Errno::epipe;
    is_writing_ = pipe->pipe().room() < abi::pipe_buf;
    if (is_writing_) return Errno::eagain;
    return write(REX64_TRY(read(std::min(size, pipe->pipe().room()), std::nullopt)));
  }

  Result<std::span<u8>> read(u64 size, Offset offset) {
    bounce_.resize(size);
    Buffer buffer(bounce_);
    REX64_TRY(from_.file.read(task_, buffer, offset));
    return std::span(bounce_).first(buffer.done());
  }

  Result<u64> write(std::span<u8> bytes) {
    if (bytes.empty()) return 0;
    is_writing_ = true;
    Buffer buffer(bytes);
    const auto result = to_.file.write(task_, buffer, to_.offset);
    if (!result && buffer.done() == 0) return result.error();
    REX64_TRY(to_.advance(buffer.done()));
    return buffer.done();
  }

  Task& task_;
  Side from_;
  Side to_;
  std::vector<u8> bounce_;
  bool is_writing_ = false;
};

InOut<i64> no_offset(const Task& task) { return {task.space(), 0}; }

SysResult sys_sendfile(Task& task, Fd out, Fd in, InOut<i64> offset, u64 size) {
  const Side from = REX64_TRY(Side::of(readable_file(task, in), offset));
  const Side to = REX64_TRY(Side::of(writable_file(task, out), no_offset(task)));
  if (from.pipe() || from.file.directory() || to.file.has_flag(abi::o_append)) return Errno::einval;
  return Copy(task, from, to).run(size, true);
}

SysResult sys_copy_file_range(Task& task, Fd in, InOut<i64> in_offset, Fd out, InOut<i64> out_offset, u64 size,
                              u32 flags) {
  const Side from = REX64_TRY(Side::of(readable_file(task, in), in_offset));
  const Side to = REX64_TRY(Side::of(writable_file(task, out), out_offset));
  if (from.file.directory()) return Errno::eisdir;
  if (flags || from.file.type() != abi::s_ifreg || to.file.type() != abi::s_ifreg) return Errno::einval;
  if (to.file.has_flag(abi::o_append)) return Errno::ebadf;
  if (from.file.id() == to.file.id()) {
    const u64 source = from.offset ? *from.offset : REX64_TRY(from.file.seek(0, abi::seek_cur));
    const u64 destination = to.offset ? *to.offset : REX64_TRY(to.file.seek(0, abi::seek_cur));
    size = std::min(size, std::max(REX64_TRY(from.file.status()).size, source) - source);
    if (std::max(source, destination) - std::min(source, destination) < size) return Errno::einval;
  }
  return Copy(task, from, to).run(size, true);
}

SysResult sys_splice(Task& task, Fd in, InOut<i64> in_offset, Fd out, InOut<i64> out_offset, u64 size, u32 flags) {
  const Side from = REX64_TRY(Side::of(readable_file(task, in), in_offset));
  const Side to = REX64_TRY(Side::of(writable_file(task, out), out_offset));
  const bool has_pipe = from.file.type() == abi::s_ififo || to.file.type() == abi::s_ififo;
  if (!has_pipe || from.file.id() == to.file.id() || (flags & ~abi::splice_flags)) return Errno::einval;
  if (to.file.has_flag(abi::o_append) && to.file.type() != abi::s_ififo) return Errno::einval;
  return Copy(task, from, to).run(size, !(flags & abi::splice_nonblock));
}

SysResult sys_tee(Task& task, Fd in, Fd out, u64 size, u32 flags) {
  const Side from = REX64_TRY(Side::of(readable_file(task, in), no_offset(task)));
  const Side to = REX64_TRY(Side::of(writable_file(task, out), no_offset(task)));
  if (!from.pipe() || to.file.type() != abi::s_ififo || from.file.id() == to.file.id()) return Errno::einval;
  return Copy(task, from, to).run(size, !(flags & abi::splice_nonblock), false);
}

SysResult sys_vmsplice(Task& task, Fd fd, In<abi::Iovec> pieces, u64 count, u32 flags) {
  File& file = *REX64_TRY(file_of(task, fd));
  if (file.type() != abi::s_ififo) return Errno::ebadf;
  const auto transfer = file.is_writable() ? write_to : read_from;
  return transfer(task, file, REX64_TRY(Buffer::gather(pieces, count)), {}, !(flags & abi::splice_nonblock));
}

constexpr Syscall copy_rows[] = {
    row<sys_sendfile>(40, "sendfile"),
    row<sys_splice>(275, "splice")
        .except("From a socket, or a pipe of the host's, only into a pipe that a guest made."),
    row<sys_tee>(276, "tee").except("Only from a pipe that a guest made."),
    row<sys_vmsplice>(278, "vmsplice"),
    row<sys_copy_file_range>(326, "copy_file_range"),
};

}  // namespace

Syscalls copy_calls() { return copy_rows; }

}  // namespace rex64::sys
