// Transfers, readiness and locks, from the few things that Node can do with a descriptor.
#include "host/node/file.hpp"

#include <algorithm>

#include "host/basic_file.hpp"
#include "host/node/bridge.hpp"
#include "host/terminal.hpp"

namespace rex64::host::node {
namespace {

Result<FileStatus> ask_status(const char* function, Argument file) {
  const auto w = REX64_TRY(ask_words<16>(function, {file}));
  const auto time = [&](std::size_t at) { return FileTime{i64(w[at]), i64(w[at + 1])}; };
  // To the guest, a socket is a pipe: Node can only read and write it.
  const u32 mode = (w[2] & s_ifmt) == s_ifsock ? (u32(w[2]) & ~s_ifmt) | s_ififo : u32(w[2]);
  return FileStatus{{w[0], w[1]}, mode, u32(w[3]), u32(w[4]), u32(w[5]), w[6],
                    w[7],         w[8], w[9],      time(10),  time(12),  time(14)};
}

}  // namespace

Result<FileStatus> status_of(const std::string& path) { return ask_status("status", path); }

std::string join(const std::string& directory, const std::string& name) {
  if (name.empty() || name == ".") return directory;
  if (name == "..") return directory.substr(0, std::max<std::size_t>(directory.rfind('/'), 1));
  return (directory == "/" ? "" : directory) + '/' + name;
}

NodeFile::NodeFile(OpenFiles& open_files, int descriptor, u32 flags, std::string path, u64 offset)
    : open_files_(open_files),
      descriptor_(descriptor),
      flags_(flags),
      path_(std::move(path)),
      appends_(flags & o_append),
      offset_(offset),
      descriptor_offset_(offset) {
  const FileStatus found = status().value_or(FileStatus{});
  id_ = found.id;
  if (found.type() == s_ifchr && ask("isTerminal", {descriptor}).value_or(0)) terminal_ = make_terminal();
  is_stream_ = found.type() == s_ififo || terminal_;
  open_files_.insert(this);
}

NodeFile::~NodeFile() {
  open_files_.erase(this);
  if (!is_standard_stream()) std::ignore = tell("close", {descriptor_});
}

Result<std::unique_ptr<File>> NodeFile::open(OpenFiles& open_files, const std::string& path, u32 flags, u32 mode) {
  if (flags & o_tmpfile) return Errno::eopnotsupp;
  const int descriptor = int(REX64_TRY(ask("open", {path, flags, mode})));
  return std::make_unique<NodeFile>(open_files, descriptor, flags, path);
}

Result<std::string> NodeFile::location() const {
  if (path_.empty()) return Errno::enoent;
  return path_;
}

void NodeFile::follow_move(const std::string& from, const std::string& to) {
  if (!path_.starts_with(from) || (path_.size() > from.size() && path_[from.size()] != '/')) return;
  path_ = to.empty() ? "" : to + path_.substr(from.size());
}

Result<u64> NodeFile::transfer(const char* function, Buffers buffers, std::optional<u64> offset) {
  if (buffers.empty()) return 0;
  const bool uses_descriptor_offset = is_stream_ || (!offset && offset_ == descriptor_offset_);
  Arguments arguments{descriptor_, uses_descriptor_offset ? -1 : i64(offset.value_or(offset_))};
  arguments.insert(arguments.end(), buffers.begin(), buffers.end());
  const u64 size = REX64_TRY(ask(function, arguments));
  if (!offset) offset_ += size;
  if (uses_descriptor_offset) descriptor_offset_ = offset_;
  return size;
}

Result<u64> NodeFile::read(Buffers buffers, std::optional<u64> offset) {
  if (!is_stream_) return transfer("read", buffers, offset);
  if (offset) return Errno::espipe;
  if (!read_ahead_ || buffers.empty() || buffers[0].empty()) return read_stream(buffers);
  if (const auto ahead = *std::exchange(read_ahead_, std::nullopt); ahead.value_or(0) == 0) return ahead;
  buffers[0][0] = byte_ahead_;
  std::vector rest(buffers.begin(), buffers.end());
  rest[0] = rest[0].subspan(1);
  return 1 + read_stream(rest).value_or(0);
}

Result<u64> NodeFile::read_stream(Buffers buffers) {
  if (descriptor_ == 0 && !std::exchange(has_stopped_blocking_, true)) REX64_TRY(tell("stopBlocking", {descriptor_}));
  const u64 size = REX64_TRY(transfer("read", buffers, std::nullopt));
  // Node's raw mode turns this translation off, whatever the guest asked for.
  if (terminal_ && (REX64_TRY(terminal_->modes()).input & icrnl)) {
    std::ranges::replace(buffers[0].first(std::size_t(std::min<u64>(size, buffers[0].size()))), '\r', '\n');
  }
  return size;
}

Result<u64> NodeFile::write(Buffers buffers, std::optional<u64> offset) {
  if (is_stream_ && offset) return Errno::espipe;
  if (appends_ && !is_stream_ && !offset) {
    offset_ = REX64_TRY(status()).size;
    if (flags_ & o_append) descriptor_offset_ = offset_;
  }
  const auto size = transfer("write", buffers, offset);
  was_full_ = size.failed_with(Errno::eagain);
  return size;
}

Result<u64> NodeFile::seek(i64 offset, u32 whence) {
  if (is_stream_) return Errno::espipe;
  const u64 size = whence >= seek_end ? REX64_TRY(status()).size : 0;
  return offset_ = REX64_TRY(seek_without_holes(offset_, size, offset, whence));
}

Result<u64> NodeFile::readable_bytes() {
  if (!is_stream_) return std::max(REX64_TRY(status()).size, offset_) - offset_;
  look_ahead();
  return read_ahead_ ? read_ahead_->value_or(0) : 0;
}

void NodeFile::look_ahead() {
  if (read_ahead_ || (flags_ & o_accmode) == o_wronly) return;
  const std::span<u8> byte(&byte_ahead_, 1);
  if (const auto size = read_stream({&byte, 1}); !size.failed_with(Errno::eagain)) read_ahead_ = size;
}

u32 NodeFile::ready(u32 events) {
  const u32 input = events & (pollin | pollrdnorm);
  const u32 output = events & (pollout | pollwrnorm);
  if (!is_stream_) return input | output;
  // A stream that was full is tried again after one wait.
  u32 result = output && !std::exchange(was_full_, false) && (flags_ & o_accmode) != o_rdonly ? output : 0;
  if (input) look_ahead();
  if (read_ahead_) result |= read_ahead_->value_or(0) != 0 || terminal_ ? input : pollhup;
  return result;
}

bool NodeFile::has_met_writer() {
  look_ahead();
  if (!read_ahead_ || read_ahead_->value_or(0) != 0) return true;
  read_ahead_.reset();
  return false;
}

Result<> NodeFile::set_append(bool append) {
  if (!append && (flags_ & o_append)) return Errno::eperm;  // As for a file that is append-only.
  appends_ = append;
  return {};
}

Result<> NodeFile::truncate(u64 size) { return tell("truncate", {descriptor_, size}); }
Result<> NodeFile::sync(bool /*data_only*/) { return tell("sync", {descriptor_}); }
Result<FileStatus> NodeFile::status() { return ask_status("fileStatus", descriptor_); }

Result<VolumeStatus> NodeFile::volume_status() {
  constexpr u64 fuse = 0x65735546;  // Programs assume the least of it.
  const auto w = REX64_TRY(ask_words<6>("volumeStatus", {location().value_or("/")}));
  return VolumeStatus{fuse, w[0], w[1], w[2], w[3], w[4], w[5]};
}

Result<std::vector<DirectoryEntry>> NodeFile::list() {
  const std::string directory = REX64_TRY(location());
  std::vector<std::string> names = REX64_TRY(ask_strings("list", {directory}));
  names.insert(names.begin(), {".", ".."});
  std::vector<DirectoryEntry> entries;
  for (std::string& name : names) {
    // Node lists no inode numbers, and the C library passes over an entry without one.
    const FileStatus found = status_of(join(directory, name)).value_or(FileStatus{.id = {0, 1}});
    entries.push_back({std::move(name), found.id.inode, found.type()});
  }
  return entries;
}

Result<std::unique_ptr<File>> NodeFile::reopen(u32 flags) {
  if (path_.empty() || status_of(path_).value_or(FileStatus{}).id != id_) return Errno::eopnotsupp;
  return open(open_files_, path_, flags & ~(o_creat | o_excl), 0);
}

Result<> NodeFile::lock_whole(LockKind kind) {
  const auto conflicts = [&](const NodeFile* other) {
    return other != this && other->id_ == id_ && other->lock_ != LockKind::none &&
           (kind == LockKind::exclusive || other->lock_ == LockKind::exclusive);
  };
  lock_ = LockKind::none;
  if (kind != LockKind::none && std::ranges::any_of(open_files_, conflicts)) return Errno::eagain;
  lock_ = kind;
  return {};
}

Terminal* NodeFile::terminal() { return terminal_.get(); }

}  // namespace rex64::host::node
