// Reading, writing, seeking, resizing and flushing.
#include "syscalls/files/io.hpp"

#include "syscalls/files/calls.hpp"
#include "syscalls/files/layer.hpp"
#include "syscalls/files/open.hpp"
#include "syscalls/signal/signals.hpp"

namespace rex64::sys {

Result<File*> readable_file(Task& task, Fd fd) {
  File* const file = REX64_TRY(file_of(task, fd));
  if (!file->is_readable()) return Errno::ebadf;
  return file;
}

Result<File*> writable_file(Task& task, Fd fd) {
  File* const file = REX64_TRY(file_of(task, fd));
  if (!file->is_writable()) return Errno::ebadf;
  return file;
}

SysResult finish_transfer(Task& task, File& file, const Buffer& buffer, Result<> result, u32 event, bool may_wait) {
  if (result) return buffer.done();
  SysResult outcome = result;
  if (result.failed_with(Errno::eagain) && may_wait && !(buffer.done() > 0 && task.is_interrupted())) {
    task.call.progress = buffer.done();
    outcome = wait_for(task, file, event);
  }
  return buffer.done() > 0 && !outcome.is_parked() ? buffer.done() : outcome;
}

SysResult read_from(Task& task, File& file, Buffer buffer, Offset offset, bool may_wait) {
  if (const auto held = file.hold_back(task, abi::pollin)) return *held;
  const auto result = file.read(task, buffer, offset);
  return finish_transfer(task, file, buffer, result, abi::pollin, may_wait && buffer.done() == 0);
}

SysResult write_to(Task& task, File& file, Buffer buffer, Offset offset, bool may_wait) {
  if (const auto held = file.hold_back(task, abi::pollout)) return *held;
  buffer.advance(task.call.progress);
  const auto result = file.write(task, buffer, offset);
  if (result.failed_with(Errno::epipe)) raise_signal(task, abi::sigpipe);
  return finish_transfer(task, file, buffer, result, abi::pollout, may_wait);
}

namespace {

constexpr i64 own_position = -1;
constexpr u32 transfer_flags = abi::rwf_hipri | abi::rwf_dsync | abi::rwf_sync | abi::rwf_nowait | abi::rwf_append;

Result<Offset> check_offset(Task& task, Fd fd, i64 offset) {
  if (offset < 0) return Errno::einval;
  if (!REX64_TRY(file_of(task, fd))->is_seekable()) return Errno::espipe;
  return Offset(offset);
}

Result<Buffer> whole_buffer(const GuestPointer& bytes, u64 size) {
  if (size > emu::address_space_end || bytes.address() > emu::address_space_end - size) return Errno::efault;
  return Buffer(bytes, size);
}

SysResult sys_read(Task& task, Fd fd, OutBytes bytes, u64 size) {
  File& file = *REX64_TRY(readable_file(task, fd));
  return read_from(task, file, REX64_TRY(whole_buffer(bytes, size)));
}

SysResult sys_write(Task& task, Fd fd, InBytes bytes, u64 size) {
  File& file = *REX64_TRY(writable_file(task, fd));
  return write_to(task, file, REX64_TRY(whole_buffer(bytes, size)));
}

SysResult sys_pread64(Task& task, Fd fd, OutBytes bytes, u64 size, i64 offset) {
  const Offset position = REX64_TRY(check_offset(task, fd, offset));
  File& file = *REX64_TRY(readable_file(task, fd));
  return read_from(task, file, REX64_TRY(whole_buffer(bytes, size)), position);
}

SysResult sys_pwrite64(Task& task, Fd fd, InBytes bytes, u64 size, i64 offset) {
  const Offset position = REX64_TRY(check_offset(task, fd, offset));
  File& file = *REX64_TRY(writable_file(task, fd));
  return write_to(task, file, REX64_TRY(whole_buffer(bytes, size)), position);
}

SysResult sys_preadv2(Task& task, Fd fd, In<abi::Iovec> pieces, u64 count, i64 offset, u64 /*high_half*/, u32 flags) {
  const Offset position = offset == own_position ? Offset() : REX64_TRY(check_offset(task, fd, offset));
  File& file = *REX64_TRY(readable_file(task, fd));
  if (flags & ~transfer_flags) return Errno::eopnotsupp;
  return read_from(task, file, REX64_TRY(Buffer::gather(pieces, count)), position, !(flags & abi::rwf_nowait));
}

SysResult sys_pwritev2(Task& task, Fd fd, In<abi::Iovec> pieces, u64 count, i64 offset, u64 /*high_half*/, u32 flags) {
  Offset position = offset == own_position ? Offset() : REX64_TRY(check_offset(task, fd, offset));
  File& file = *REX64_TRY(writable_file(task, fd));
  if (flags & ~transfer_flags) return Errno::eopnotsupp;
  const bool is_regular = file.type() == abi::s_ifreg;
  if (is_regular && (flags & abi::rwf_append)) {
    if (position) position = REX64_TRY(file.status()).size;
    if (!position) REX64_TRY(file.seek(0, abi::seek_end));
  }
  Buffer buffer = REX64_TRY(Buffer::gather(pieces, count));
  const SysResult result = write_to(task, file, std::move(buffer), position, !(flags & abi::rwf_nowait));
  if (is_regular && (flags & (abi::rwf_dsync | abi::rwf_sync))) REX64_TRY(file.sync(!(flags & abi::rwf_sync)));
  return result;
}

SysResult sys_readv(Task& task, Fd fd, In<abi::Iovec> pieces, u64 count) {
  return sys_preadv2(task, fd, pieces, count, own_position, 0, 0);
}
SysResult sys_writev(Task& task, Fd fd, In<abi::Iovec> pieces, u64 count) {
  return sys_pwritev2(task, fd, pieces, count, own_position, 0, 0);
}
SysResult sys_preadv(Task& task, Fd fd, In<abi::Iovec> pieces, u64 count, i64 offset) {
  return offset < 0 ? Errno::einval : sys_preadv2(task, fd, pieces, count, offset, 0, 0);
}
SysResult sys_pwritev(Task& task, Fd fd, In<abi::Iovec> pieces, u64 count, i64 offset) {
  return offset < 0 ? Errno::einval : sys_pwritev2(task, fd, pieces, count, offset, 0, 0);
}

SysResult sys_lseek(Task& task, Fd fd, i64 offset, u32 whence) {
  File& file = *REX64_TRY(file_of(task, fd));
  if (whence > abi::seek_hole) return Errno::einval;
  return file.seek(offset, whence);
}

Result<> resize(Task& task, File& file, i64 size) {
  if (size < 0 || file.type() != abi::s_ifreg || !file.is_writable()) return Errno::einval;
  if (u64(size) > REX64_TRY(file.status()).size) REX64_TRY(check_file_size(task, u64(size)));
  return file.truncate(u64(size));
}

SysResult sys_ftruncate(Task& task, Fd fd, i64 size) { return resize(task, *REX64_TRY(file_of(task, fd)), size); }

SysResult sys_truncate(Task& task, InString path, i64 size) {
  const Target target = REX64_TRY(resolve(task, working_directory, path, Last::follow));
  const u32 type = REX64_TRY(target.status(task)).type();
  if (type != abi::s_ifreg) return type == abi::s_ifdir ? Errno::eisdir : Errno::einval;
  return resize(task, *REX64_TRY(open_target(task, target, abi::o_wronly)), size);
}

SysResult sys_fallocate(Task& task, Fd fd, u32 mode, i64 offset, i64 size) {
  REX64_TRY(file_of(task, fd));
  if (offset < 0 || size <= 0) return Errno::einval;
  File& file = *REX64_TRY(writable_file(task, fd));
  if (file.type() == abi::s_ififo) return Errno::espipe;
  const u64 end = u64(offset) + u64(size);
  if (end > abi::largest_offset) return Errno::efbig;
  if (!(mode & abi::falloc_keep_size)) REX64_TRY(check_file_size(task, end));
  return file.allocate(mode, u64(offset), u64(size));
}

SysResult sys_fsync(Task& task, Fd fd) { return REX64_TRY(file_of(task, fd))->sync(false); }
SysResult sys_fdatasync(Task& task, Fd fd) { return REX64_TRY(file_of(task, fd))->sync(true); }

SysResult sys_sync(Task& task) {
  task.kernel.files().page_cache.write_all_back();
  file_system(task).sync();
  return 0;
}
SysResult sys_syncfs(Task& task, Fd fd) {
  REX64_TRY(file_of(task, fd));
  return sys_sync(task);
}

SysResult sys_sync_file_range(Task& task, Fd fd, i64 offset, i64 size, u32 flags) {
  constexpr u32 wait_before = 1, start_writing = 2, wait_after = 4;
  File& file = *REX64_TRY(file_of(task, fd));
  if (offset < 0 || size < 0 || (flags & ~(wait_before | start_writing | wait_after))) return Errno::einval;
  if (!file.is_seekable()) return Errno::espipe;
  return flags & wait_after ? file.sync(true) : Result<>();
}

// Advice changes nothing that a program can see, so it is only checked.
SysResult sys_fadvise64(Task& task, Fd fd, i64 /*offset*/, i64 size, u32 advice) {
  constexpr u32 last_advice = 5;
  if (REX64_TRY(file_of(task, fd))->type() == abi::s_ififo) return Errno::espipe;
  return size < 0 || advice > last_advice ? Errno::einval : Result<>();
}
SysResult sys_readahead(Task& task, Fd fd, i64 /*offset*/, u64 /*size*/) {
  return REX64_TRY(readable_file(task, fd))->type() == abi::s_ifreg ? Result<>() : Errno::einval;
}

constexpr Syscall io_rows[] = {
    row<sys_read>(0, "read"),
    row<sys_write>(1, "write"),
    row<sys_lseek>(8, "lseek"),
    row<sys_pread64>(17, "pread64"),
    row<sys_pwrite64>(18, "pwrite64"),
    row<sys_readv>(19, "readv"),
    row<sys_writev>(20, "writev"),
    row<sys_fsync>(74, "fsync"),
    row<sys_fdatasync>(75, "fdatasync"),
    row<sys_truncate>(76, "truncate"),
    row<sys_ftruncate>(77, "ftruncate"),
    row<sys_sync>(162, "sync"),
    row<sys_readahead>(187, "readahead"),
    row<sys_fadvise64>(221, "fadvise64"),
    row<sys_sync_file_range>(277, "sync_file_range"),
    row<sys_fallocate>(285, "fallocate"),
    row<sys_preadv>(295, "preadv"),
    row<sys_pwritev>(296, "pwritev"),
    row<sys_syncfs>(306, "syncfs"),
    row<sys_preadv2>(327, "preadv2"),
    row<sys_pwritev2>(328, "pwritev2"),
};

}  // namespace

Syscalls io_calls() { return io_rows; }

}  // namespace rex64::sys
