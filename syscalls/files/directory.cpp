// Listing directories, and the working and root directories.
#include "syscalls/files/directory.hpp"

#include <algorithm>
#include <cstring>

#include "syscalls/files/calls.hpp"
#include "syscalls/files/layer.hpp"

namespace rex64::sys {
namespace {

enum class RecordLayout : u8 { type_last, type_before_name };

std::vector<u8> make_record(const host::DirectoryEntry& entry, u64 next, RecordLayout layout) {
  constexpr std::size_t header_size = abi::DirentHeader::packed_size;
  std::vector<u8> record((header_size + entry.name.size() + 2 + 7) & ~std::size_t{7});
  const abi::DirentHeader header{entry.inode, next, u16(record.size())};
  std::memcpy(record.data(), &header, header_size);
  const bool is_type_last = layout == RecordLayout::type_last;
  record[is_type_last ? record.size() - 1 : header_size] = u8(entry.type >> 12);
  std::ranges::copy(entry.name, &record[header_size + !is_type_last]);
  return record;
}

// The names are read at once and a position is an index into them, which works the same way on every host.
class DirectoryFile final : public File {
 public:
  DirectoryFile(Kernel& kernel, Directory directory, u32 flags, const host::FileStatus& status)
      : File(kernel, flags, status, directory.path), directory_(std::move(directory)) {}

  Result<> read(Task&, Buffer&, Offset) override { return Errno::eisdir; }
  bool supports_epoll() const override { return false; }
  bool is_seekable() const override { return true; }
  Result<> sync(bool data_only) override { return host_file() ? host_file()->sync(data_only) : Result<>(); }
  Result<host::FileStatus> status() override { return host_file() ? host_file()->status() : own_status(); }
  const Directory* directory() const override { return &directory_; }
  std::shared_ptr<host::File> host_file() const override {
    return directory_.origin == Origin::synthetic ? nullptr : directory_.handle;
  }

  Result<u64> seek(i64 offset, u32 whence) override {
    position_ = REX64_TRY(seek_within(position_, entries_ ? entries_->size() : 0, offset, whence));
    if (position_ == 0) entries_.reset();
    return position_;
  }

  Result<std::shared_ptr<File>> reopen(Task& task, u32 flags) override {
    if (is_foreign) return Errno::eacces;
    if (writes(flags)) return Errno::eisdir;
    Directory again = directory_;
    if (host_file()) again.handle = REX64_TRY(file_system(task).open({*directory_.handle, "."}, flags, 0));
    return make_directory_file(task, again, flags, own_status());
  }

  Result<u64> list(Task& task, Buffer buffer, RecordLayout layout) {
    if (is_foreign) return Errno::eacces;
    if (!entries_) {
      entries_ = host_file() ? REX64_TRY(directory_.handle->list()) : synthetic_entries(task);
      set_extra_memory(entries_->size() * sizeof(host::DirectoryEntry));
    }
    for (; position_ < entries_->size(); ++position_) {
      const std::vector<u8> record = make_record((*entries_)[position_], position_ + 1, layout);
      if (record.size() > buffer.remaining()) return buffer.done() ? Result<u64>(buffer.done()) : Errno::einval;
      REX64_TRY(buffer.put(record));
    }
    return buffer.done();
  }

 private:
  std::vector<host::DirectoryEntry> synthetic_entries(Task& task) const {
    std::vector<host::DirectoryEntry> entries = list_nodes(task, directory_.path);
    if (!directory_.handle) return entries;
    const auto opened = file_system(task).open({*directory_.handle, "."}, abi::o_directory, 0);
    if (!opened) return entries;
    for (auto& entry : (*opened)->list().value_or(std::vector<host::DirectoryEntry>{})) {
      const std::string path = join(directory_.path, entry.name);
      if (entry.name == "." || entry.name == ".." || is_process_directory(path) || find_node(task, path)) continue;
      entries.push_back(std::move(entry));
    }
    return entries;
  }

  Directory directory_;
  std::optional<std::vector<host::DirectoryEntry>> entries_;
  u64 position_ = 0;
};

template <RecordLayout layout>
SysResult sys_getdents(Task& task, Fd fd, OutBytes records, u32 size) {
  return REX64_TRY(file_of<DirectoryFile>(task, fd, Errno::enotdir))->list(task, Buffer(records, size), layout);
}

SysResult sys_getcwd(Task& task, OutBytes text, u64 size) {
  const std::string path = REX64_TRY(current_path(task, task.fs->working)) + '\0';
  if (path.size() > InString::path_max) return Errno::enametoolong;
  if (path.size() > size) return Errno::erange;
  REX64_TRY(text.store_all(bytes_in(path)));
  return path.size();
}

SysResult sys_chdir(Task& task, InString path) {
  const std::string text = REX64_TRY(path.load());
  task.fs->working = REX64_TRY(resolve_directory(task, text));
  return 0;
}

SysResult sys_fchdir(Task& task, Fd fd) {
  const Target target{.file = REX64_TRY(any_file_of(task, fd))};
  task.fs->working = REX64_TRY(as_directory(task, target));
  return 0;
}

SysResult sys_chroot(Task& task, InString path) {
  const std::string text = REX64_TRY(path.load());
  const Directory root = REX64_TRY(resolve_directory(task, text));
  if (!task.credentials->is_privileged() || root.origin != Origin::host || is_synthetic(root.path)) return Errno::eperm;
  const std::string root_path = REX64_TRY(current_path(task, root));
  if (root_path == "/") return 0;
  FsContext& fs = *task.fs;
  const std::string here = current_path(task, fs.working).value_or("");
  fs.root_id = REX64_TRY(root.handle->status()).id;
  fs.root = {root.handle, "/"};
  fs.host_prefix += root_path;
  if (here == root_path) fs.working = fs.root;
  if (here != root_path && is_within(here, root_path)) fs.working.path = here.substr(root_path.size());
  return 0;
}

SysResult sys_umask(Task& task, u32 mask) { return std::exchange(task.fs->creation_mask, mask & 0777); }

constexpr Syscall directory_rows[] = {
    row<sys_getdents<RecordLayout::type_last>>(78, "getdents"),
    row<sys_getcwd>(79, "getcwd"),
    row<sys_chdir>(80, "chdir"),
    row<sys_fchdir>(81, "fchdir"),
    row<sys_umask>(95, "umask"),
    row<sys_chroot>(161, "chroot").except("The new root has /proc and /dev without mounting them."),
    row<sys_getdents<RecordLayout::type_before_name>>(217, "getdents64"),
};

}  // namespace

Syscalls directory_calls() { return directory_rows; }

std::shared_ptr<File> make_directory_file(Task& task, Directory directory, u32 flags, const host::FileStatus& status) {
  return std::make_shared<DirectoryFile>(task.kernel, std::move(directory), flags, status);
}

}  // namespace rex64::sys
