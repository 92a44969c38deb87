// Transfers, status and locks on a POSIX descriptor.
#include "host/posix/file.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>
#if __has_include(<sys/sysmacros.h>)
#include <sys/sysmacros.h>
#endif

#include <algorithm>
#include <climits>
#include <limits>

#include "host/posix/extensions.hpp"
#include "host/socket.hpp"
#include "host/terminal.hpp"

#ifdef __APPLE__
#define st_atim st_atimespec
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

namespace rex64::host {
namespace {

constexpr ValuePair open_flag_pairs[] = {
    {o_wronly, O_WRONLY}, {o_rdwr, O_RDWR},         {o_creat, O_CREAT},         {o_excl, O_EXCL},
    {o_trunc, O_TRUNC},   {o_append, O_APPEND},     {o_nonblock, O_NONBLOCK},   {o_dsync, O_DSYNC},
    {o_sync, O_SYNC},     {o_nofollow, O_NOFOLLOW}, {o_directory, O_DIRECTORY},
};

constexpr ValuePair poll_event_pairs[] = {
    {pollin, POLLIN},         {pollpri, POLLPRI},       {pollout, POLLOUT},       {pollerr, POLLERR},
    {pollhup, POLLHUP},       {pollnval, POLLNVAL},     {pollrdnorm, POLLRDNORM}, {pollrdband, POLLRDBAND},
    {pollwrnorm, POLLWRNORM}, {pollwrband, POLLWRBAND},
#ifdef POLLRDHUP
    {pollrdhup, POLLRDHUP},
#endif
};

constexpr ValuePair whence_pairs[] = {
    {seek_set, SEEK_SET}, {seek_cur, SEEK_CUR}, {seek_end, SEEK_END}, {seek_data, SEEK_DATA}, {seek_hole, SEEK_HOLE},
};

constexpr ValuePair lock_pairs[] = {
    {u32(LockKind::shared), F_RDLCK}, {u32(LockKind::exclusive), F_WRLCK}, {u32(LockKind::none), F_UNLCK}};

// A process's own record locks are lost whenever it closes any descriptor of the file.
#ifdef F_OFD_SETLK
constexpr int set_lock = F_OFD_SETLK, get_lock = F_OFD_GETLK;
#else
constexpr int set_lock = F_SETLK, get_lock = F_GETLK;
#endif

constexpr i64 last_offset = std::numeric_limits<i64>::max();
constexpr std::size_t terminal_room = 256;  // A terminal with less room than this is not called writable.

struct flock to_flock(const RangeLock& lock) {
  struct flock request{};
  request.l_type = short(*value_to_host(lock_pairs, u32(lock.kind)));
  request.l_whence = SEEK_SET;
  request.l_start = lock.first;
  request.l_len = lock.last == last_offset ? 0 : lock.last - lock.first + 1;
  return request;
}

}  // namespace

bool raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
#ifdef __APPLE__
  const rlim_t most = std::min<rlim_t>(limit.rlim_max, OPEN_MAX);  // It refuses more, whatever the hard limit.
#else
  const rlim_t most = limit.rlim_max;
#endif
  const bool has_room = std::exchange(limit.rlim_cur, most) < most;
  const bool is_raised = has_room && setrlimit(RLIMIT_NOFILE, &limit) == 0;
  errno = EMFILE;
  return is_raised;
}

Result<std::unique_ptr<File>> open_at(int directory, const std::string& path, u32 flags, u32 mode) {
  const int extended = REX64_TRY(extensions::open_flags(flags));
  const int host_flags = int(flags_to_host(open_flag_pairs, flags)) | extended | O_NONBLOCK | O_CLOEXEC | O_NOCTTY;
  const int descriptor = new_descriptor([&] { return openat(directory, path.c_str(), host_flags, mode_t(mode)); });
  // FreeBSD says so of a link that is not to be followed.
  if (descriptor < 0 && errno == EMLINK && (flags & o_nofollow)) return Errno::eloop;
  if (descriptor < 0) return last_error();
  return std::make_unique<PosixFile>(descriptor);
}

FileStatus to_file_status(const struct stat& status) {
  const auto device = [](dev_t number) { return device_number(major(number), minor(number)); };
  const auto time = [](timespec moment) { return FileTime{moment.tv_sec, moment.tv_nsec}; };
  return {.id = {device(status.st_dev), status.st_ino},
          .mode = status.st_mode,
          .links = u32(status.st_nlink),
          .user = status.st_uid,
          .group = status.st_gid,
          .special_device = device(status.st_rdev),
          .size = u64(status.st_size),
          .block_size = u64(status.st_blksize),
          .blocks = u64(status.st_blocks),
          .accessed = time(status.st_atim),
          .modified = time(status.st_mtim),
          .changed = time(status.st_ctim)};
}

short poll_events_to_host(u32 events) { return short(flags_to_host(poll_event_pairs, events)); }
u32 poll_events_to_guest(short events) { return flags_to_guest(poll_event_pairs, u16(events)); }

PosixFile::PosixFile(int descriptor) : descriptor_(descriptor) {}

PosixFile::~PosixFile() { close(descriptor_); }

std::unique_ptr<PosixFile> PosixFile::shared_with_others(int descriptor) {
  auto file = std::make_unique<PosixFile>(descriptor);
  file->expect_blocking();
  return file;
}

void PosixFile::share_with_others() {
  if (may_block()) return;
  fcntl(descriptor_, F_SETFL, fcntl(descriptor_, F_GETFL) & ~O_NONBLOCK);
  expect_blocking();
}

void PosixFile::expect_blocking() {
  const u32 type = status().value_or(FileStatus{}).type();
  if (type == s_ififo || type == s_ifsock) largest_safe_write_ = PIPE_BUF;
  if (type == s_ifchr && isatty(descriptor_)) largest_safe_write_ = terminal_room;
}

u32 PosixFile::open_flags() const { return flags_to_guest(open_flag_pairs, u32(fcntl(descriptor_, F_GETFL))); }

Result<u64> PosixFile::read(Buffers buffers, std::optional<u64> offset) {
  if (read_ahead_ && !offset && !buffers.empty() && !buffers[0].empty()) {
    buffers[0][0] = *std::exchange(read_ahead_, std::nullopt);
    std::vector rest(buffers.begin(), buffers.end());
    rest[0] = rest[0].subspan(1);
    return 1 + read(rest, std::nullopt).value_or(0);
  }
  IoVector vector(buffers);
  const auto pieces = vector.pieces();
  if (may_block() && !offset) return read_shared(pieces);
  return counted(uninterrupted([&] {
    if (offset) return preadv(descriptor_, pieces.data(), int(pieces.size()), off_t(*offset));
    if (pieces.size() == 1) return ::read(descriptor_, pieces[0].iov_base, pieces[0].iov_len);
    return readv(descriptor_, pieces.data(), int(pieces.size()));
  }));
}

Result<u64> PosixFile::write(Buffers buffers, std::optional<u64> offset) {
  IoVector vector(buffers);
  const auto pieces = vector.pieces();
  if (may_block() && !offset) return write_shared(pieces);
  return counted(uninterrupted([&] {
    if (offset) return pwritev(descriptor_, pieces.data(), int(pieces.size()), off_t(*offset));
    if (pieces.size() == 1) return ::write(descriptor_, pieces[0].iov_base, pieces[0].iov_len);
    return writev(descriptor_, pieces.data(), int(pieces.size()));
  }));
}

Result<u64> PosixFile::read_shared(std::span<const iovec> pieces) {
  if (can_ask_not_to_wait_) {
    const auto size = extensions::read_without_waiting(descriptor_, pieces);
    if (!size.failed_with(Errno::eopnotsupp)) return size;
    can_ask_not_to_wait_ = false;
  }
  if (!ready(pollin)) {
    // A background job is stopped as soon as it reads its terminal, and reading no bytes is enough for that.
    const pid_t foreground = terminal_ ? tcgetpgrp(descriptor_) : -1;
    char unused = 0;
    if (foreground > 0 && foreground != getpgrp()) REX64_TRY(checked(::read(descriptor_, &unused, 0)));
    return Errno::eagain;
  }
  const auto size = counted(readv(descriptor_, pieces.data(), int(pieces.size())));
  return size.failed_with(Errno::eintr) ? Errno::eagain : size;
}

Result<u64> PosixFile::write_shared(std::span<const iovec> pieces) {
  if (can_ask_not_to_wait_) {
    const auto size = extensions::write_without_waiting(descriptor_, pieces);
    if (!size.failed_with(Errno::eopnotsupp)) return size;
    can_ask_not_to_wait_ = false;
  }
  if (!ready(pollout)) return Errno::eagain;
  std::string safe_part;
  for (const iovec& piece : pieces) {
    safe_part.append(static_cast<char*>(piece.iov_base),
                     std::min(piece.iov_len, largest_safe_write_ - safe_part.size()));
  }
  const auto size = counted(::write(descriptor_, safe_part.data(), safe_part.size()));
  return size.failed_with(Errno::eintr) ? Errno::eagain : size;
}

Result<u64> PosixFile::seek(i64 offset, u32 whence) {
  const auto host_whence = value_to_host(whence_pairs, whence);
  if (!host_whence) return Errno::einval;
  return counted(lseek(descriptor_, offset, *host_whence));
}

Result<u64> PosixFile::readable_bytes() {
  int size = 0;
  REX64_TRY(checked(ioctl(descriptor_, FIONREAD, &size)));
  return u64(size) + has_read_ahead();
}

u32 PosixFile::ready(u32 events) {
  pollfd request{descriptor_, poll_events_to_host(events), 0};
  uninterrupted([&] { return extensions::poll({&request, 1}, {}); });
  return poll_events_to_guest(request.revents) | (read_ahead_ ? events & (pollin | pollrdnorm) : 0);
}

// Only a read tells a writer that has written nothing (EAGAIN) from no writer (end of file).
bool PosixFile::has_met_writer() {
  if (ready(pollin)) return true;
  u8 byte = 0;
  const ssize_t size = ::read(descriptor_, &byte, 1);
  if (size == 1) read_ahead_ = byte;
  return size != 0;
}

Result<> PosixFile::set_append(bool append) {
  const int others = fcntl(descriptor_, F_GETFL) & ~O_APPEND;
  return checked(fcntl(descriptor_, F_SETFL, others | (append ? O_APPEND : 0)));
}

Result<> PosixFile::truncate(u64 size) {
  return checked(uninterrupted([&] { return ftruncate(descriptor_, off_t(size)); }));
}

Result<> PosixFile::allocate(u32 mode, u64 offset, u64 size) {
  return extensions::allocate(descriptor_, mode, offset, size);
}

Result<> PosixFile::sync(bool data_only) {
  return data_only ? extensions::sync_data(descriptor_) : checked(fsync(descriptor_));
}

std::string PosixFile::path() {
  char text[PATH_MAX];
  if (ttyname_r(descriptor_, text, sizeof text) == 0) return text;
  const ssize_t size = readlink(extensions::path_of(descriptor_).value_or("").c_str(), text, sizeof text);
  return {text, std::size_t(std::max<ssize_t>(size, 0))};
}

Result<FileStatus> PosixFile::status() {
  struct stat status{};
  REX64_TRY(checked(fstat(descriptor_, &status)));
  return to_file_status(status);
}

Result<VolumeStatus> PosixFile::volume_status() {
  struct statvfs status{};
  REX64_TRY(checked(fstatvfs(descriptor_, &status)));
  return VolumeStatus{.type = extensions::volume_type(descriptor_),
                      .block_size = status.f_frsize,
                      .blocks = status.f_blocks,
                      .free_blocks = status.f_bfree,
                      .available_blocks = status.f_bavail,
                      .inodes = status.f_files,
                      .free_inodes = status.f_ffree,
                      .id = status.f_fsid,
                      .longest_name = status.f_namemax,
                      .flags = status.f_flag & (ST_RDONLY | ST_NOSUID)};
}

Result<std::vector<DirectoryEntry>> PosixFile::list() {
  const int copy = new_descriptor([&] { return fcntl(descriptor_, F_DUPFD_CLOEXEC, 0); });
  if (copy < 0) return last_error();
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(fdopendir(copy), closedir);
  if (!listing) {
    const Errno error = last_error();
    close(copy);
    return error;
  }
  rewinddir(listing.get());
  std::vector<DirectoryEntry> entries;
  while (const dirent* entry = (errno = 0, readdir(listing.get()))) {
    entries.push_back({entry->d_name, entry->d_ino, u32(DTTOIF(entry->d_type))});
  }
  if (errno) return last_error();
  return entries;
}

Result<std::unique_ptr<File>> PosixFile::reopen(u32 flags) {
  const auto path = extensions::path_of(descriptor_);
  if (!path) return Errno::eopnotsupp;
  return open_at(AT_FDCWD, *path, flags & ~(o_nofollow | o_creat | o_excl));
}

Result<> PosixFile::lock_whole(LockKind kind) {
  const int operation = kind == LockKind::shared ? LOCK_SH : kind == LockKind::exclusive ? LOCK_EX : LOCK_UN;
  return checked(flock(descriptor_, operation | LOCK_NB));
}

Result<> PosixFile::lock_range(const RangeLock& lock) {
  struct flock request = to_flock(lock);
  const auto result = checked(fcntl(descriptor_, set_lock, &request));
  return result.failed_with(Errno::eacces) ? Errno::eagain : result;
}

Result<RangeLock> PosixFile::find_conflict(const RangeLock& lock) {
  struct flock found = to_flock(lock);
  REX64_TRY(checked(fcntl(descriptor_, get_lock, &found)));
  return RangeLock{.kind = LockKind(*value_to_guest(lock_pairs, u64(found.l_type))),
                   .first = found.l_start,
                   .last = found.l_len == 0 ? last_offset : found.l_start + (found.l_len - 1),
                   .process = found.l_pid};
}

Terminal* PosixFile::terminal() {
  if (!terminal_ && isatty(descriptor_)) terminal_ = make_terminal(descriptor_);
  return terminal_.get();
}

Socket* PosixFile::socket() {
  if (!socket_ && status().value_or(FileStatus{}).type() == s_ifsock) socket_ = make_socket(*this);
  return socket_.get();
}

}  // namespace rex64::host
