// Moves bytes straight between the guest's pages and the host's files.
#include "syscalls/files/host_file.hpp"

#include "syscalls/files/directory.hpp"
#include "syscalls/files/layer.hpp"
#include "syscalls/files/net/socket_file.hpp"
#include "syscalls/files/terminal/terminal.hpp"

namespace rex64::sys {
namespace {

// A read makes the pages that it offers resident, so it offers few until the file has shown that it can fill them.
constexpr u64 first_read = 64 << 10;
constexpr u64 largest_view = host::most_buffers * emu::page_size;

}  // namespace

HostFile::HostFile(Kernel& kernel, const Opened& opened)
    : File(kernel, opened.flags, opened.status, opened.path),
      handle_(opened.handle),
      is_stream_(type() == abi::s_ififo || type() == abi::s_ifsock ||
                 (type() == abi::s_ifchr && !handle_->seek(0, abi::seek_cur))) {}

HostFile::~HostFile() { kernel_.files().host_watcher.forget(serial()); }

Result<> HostFile::read(Task& /*task*/, Buffer& buffer, Offset offset) {
  if (is_stream()) count_edges(abi::pollin);
  if (const PageCache& cache = kernel_.files().page_cache; cache.holds_stores(id())) {
    const u64 start = offset ? *offset : REX64_TRY(seek(0, abi::seek_cur));
    REX64_TRY(cache.write_back(id(), {start, start + buffer.remaining()}));
  }
  for (u64 step = first_read; buffer.remaining() > 0; step = std::min(4 * step, largest_view)) {
    const host::Buffers view = REX64_TRY(buffer.view(step, emu::Access::write, kernel_.files().views));
    const Result<u64> result = handle_->read(view, offset);
    buffer.advance_in(view, result.value_or(0));
    const u64 size = REX64_TRY(result);
    if (offset) *offset += size;
    if (size < host::size_of(view) || (is_stream() && !kernel_.options().is_deterministic)) break;
  }
  return {};
}

Result<u64> HostFile::write_position(Offset offset) {
  if (has_flag(abi::o_append)) return REX64_TRY(status()).size;
  return offset ? Result<u64>(*offset) : seek(0, abi::seek_cur);
}

Result<> HostFile::write(Task& task, Buffer& buffer, Offset offset) {
  PageCache& cache = kernel_.files().page_cache;
  const bool has_size_limit = task.process.limit(abi::Resource::file_size) != abi::Rlimit::infinity;
  std::optional<u64> start;
  if (type() == abi::s_ifreg && (has_size_limit || cache.holds(id()))) {
    start = REX64_TRY(write_position(offset));
    REX64_TRY(limit_file_size(task, buffer, *start));
    REX64_TRY(cache.write_back(id(), {*start, *start + buffer.remaining()}));
  }
  const u64 done_before = buffer.done();
  Result<> result;
  for (u64 done = ~u64{0}; result && buffer.remaining() > 0 && done != buffer.done();) {
    done = buffer.done();
    const Offset position = offset ? Offset(*offset + (done - done_before)) : std::nullopt;
    result = send_from(buffer, [&](host::Buffers view) { return handle_->write(view, position); });
  }
  if (start) cache.on_change(id(), {*start, *start + (buffer.done() - done_before)});
  return result;
}

Result<host::Buffers> HostFile::start_output(const Buffer& buffer) {
  FileLayer& layer = kernel_.files();
  const u64 allowance = is_output ? kernel_.options().max_output - layer.bytes_output : largest_view;
  if (allowance == 0 && buffer.remaining() > 0) {
    kernel_.reach_limit(Limit::output);
    return Errno::efbig;
  }
  return buffer.view(std::min(allowance, largest_view), emu::Access::read, layer.views);
}

Result<> HostFile::finish_output(Buffer& buffer, Result<u64> size) {
  if (size.failed_with(Errno::eagain)) count_edges(abi::pollout);
  buffer.advance(REX64_TRY(size));
  if (is_output) kernel_.files().bytes_output += *size;
  return {};
}

Nanoseconds HostFile::watch(Task& task, u32 events) {
  kernel_.files().host_watcher.watch(task, serial(), *handle_, events);
  return never;
}

Nanoseconds HostFile::watch_edges(Task& task) {
  edge_waiters_.add(task);
  return never;
}

void HostFile::count_edges(u32 events) {
  if (events & abi::pollin) ++edges_.input;
  if (events & abi::pollout) ++edges_.output;
  edge_waiters_.wake_all(kernel_);
}

Result<> HostFile::truncate(u64 size) {
  REX64_TRY(handle_->truncate(size));
  kernel_.files().page_cache.on_change(id(), {size, abi::largest_offset});
  return {};
}

Result<> HostFile::allocate(u32 mode, u64 offset, u64 size) {
  REX64_TRY(kernel_.files().page_cache.write_back(id(), {offset, abi::largest_offset}));
  REX64_TRY(handle_->allocate(mode, offset, size));
  kernel_.files().page_cache.on_change(id(), {offset, abi::largest_offset});
  return {};
}

Result<> HostFile::sync(bool data_only) {
  REX64_TRY(kernel_.files().page_cache.write_back(id(), {0, abi::largest_offset}));
  return handle_->sync(data_only);
}

Result<MappedFile> HostFile::map(bool is_shared, emu::Protection protection) {
  using enum PageCache::Use;
  if (type() != abi::s_ifreg) return Errno::enodev;
  const bool may_write = is_shared && is_writable();
  const PageCache::Use use = may_write ? writing : protection.execute ? executing : reading;
  return MappedFile{REX64_TRY(kernel_.files().page_cache.contents_of(handle_, use)), name(), may_write};
}

Result<std::shared_ptr<File>> HostFile::reopen(Task& task, u32 flags) {
  const bool is_no_wider = (is_readable() || !reads(flags)) && (is_writable() || !writes(flags));
  if (is_foreign && !is_no_wider) return Errno::eacces;
  if (is_foreign && (type() != abi::s_ifreg || (flags & (abi::o_accmode | abi::o_trunc)))) return shared_from_this();
  auto handle = handle_->reopen(flags);
  if (handle.failed_with(Errno::eopnotsupp) && is_no_wider) return shared_from_this();
  auto file = make_host_file(task, {REX64_TRY(std::move(handle)), flags, own_status(), name()});
  file->is_output = is_output;
  file->is_foreign = is_foreign;
  return file;
}

std::shared_ptr<File> make_host_file(Task& task, const Opened& opened) {
  const u32 type = opened.status.type();
  if (type == abi::s_ifdir)
    return make_directory_file(task, {opened.handle, opened.path, opened.origin}, opened.flags, opened.status);
  if (!(opened.flags & abi::o_path)) {
    if (type == abi::s_ifsock) return std::make_shared<SocketFile>(task, opened);
    if (type == abi::s_ifchr && opened.handle->terminal()) return make_host_terminal_file(task, opened);
  }
  return std::make_shared<HostFile>(task.kernel, opened);
}

Result<std::shared_ptr<File>> adopt_outside_file(Task& task, std::shared_ptr<host::File> handle, u32 flags) {
  const host::FileStatus status = REX64_TRY(handle->status());
  const bool is_confined = task.kernel.options().is_confined();
  std::string path = handle->path();
  if (path.empty() || (is_confined && path.starts_with('/')))
    path = "inherited:[" + std::to_string(status.id.inode) + ']';
  if (status.type() != abi::s_ififo && status.type() != abi::s_ifsock) flags |= abi::o_largefile;
  auto file = make_host_file(task, {std::move(handle), flags, status, path});
  file->is_foreign = is_confined;
  return file;
}

}  // namespace rex64::sys
