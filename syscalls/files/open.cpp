// open and its kin, and opening files to execute or map them.
#include "syscalls/files/open.hpp"

#include <algorithm>

#include "syscalls/files/calls.hpp"
#include "syscalls/files/directory.hpp"
#include "syscalls/files/host_file.hpp"
#include "syscalls/files/layer.hpp"

namespace rex64::sys {
namespace {

constexpr u32 known_flags = abi::o_accmode | (2 * abi::o_tmpfile - abi::o_creat);
constexpr u32 path_flags = abi::o_path | abi::o_directory | abi::o_nofollow | abi::o_cloexec;

Result<> check_mode(const Task& task, const host::FileStatus& status, u32 access) {
  const host::Credentials& who = *task.credentials;
  u32 granted = status.mode >> (who.user.filesystem == status.user ? 6 : who.group.filesystem == status.group ? 3 : 0);
  if (who.is_privileged()) granted = abi::r_ok | abi::w_ok | (status.mode & 0111 ? abi::x_ok : 0);
  return access & ~granted ? Errno::eacces : Result<>();
}

// An O_PATH descriptor of something that the host does not have.
class PathFile final : public File {
 public:
  PathFile(Task& task, u32 flags, const host::FileStatus& status, const Target& target)
      : File(task.kernel, flags, status, target.path()), file_(target.file) {}

  Result<std::shared_ptr<File>> reopen(Task& task, u32 flags) override {
    if (file_) return open_target(task, {.file = file_}, flags);
    return open_target(task, REX64_TRY(resolve(task, working_directory, name(), Last::keep)), flags);
  }

 private:
  std::shared_ptr<File> file_;
};

// Devices and the host's own /proc lead out of any root.
Result<> check_confinement(Task& task, const host::FileStatus& status, host::File& on_same_volume) {
  if (status.type() == abi::s_ifchr || status.type() == abi::s_ifblk) return Errno::eacces;
  const bool shows_devices = !task.kernel.options().is_deterministic;
  if (shows_devices && status.id.device == task.kernel.files().root_id.device) return {};
  return REX64_TRY(on_same_volume.volume_status()).type == abi::proc_magic ? Errno::eacces : Result<>();
}

bool is_being_executed(Kernel& kernel, host::FileId file) {
  if (!kernel.files().page_cache.holds(file)) return false;
  return std::ranges::any_of(kernel.processes(), [&](const auto& entry) {
    const Process& process = entry.second;
    const Memory* const memory =
        process.is_zombie() ? nullptr : kernel.find_task(*process.threads.begin())->memory.get();
    return memory && memory->executable && memory->executable->file()->id() == file;
  });
}

Result<std::shared_ptr<File>> open_on_host(Task& task, const Target& target, u32 flags, u32 mode) {
  const bool changes = File::writes(flags) || (flags & (abi::o_creat | abi::o_trunc));
  const host::Entry entry = REX64_TRY(changes ? target.entry_to_change(task) : target.entry());
  if (task.kernel.options().is_confined()) {
    if (const auto existing = target.status(task)) REX64_TRY(check_confinement(task, *existing, entry.base));
  }
  const std::shared_ptr handle = REX64_TRY(file_system(task).open(entry, flags, creation_mode(task, mode)));
  const host::FileStatus status = REX64_TRY(handle->status());
  const Origin origin = target.directory.origin == Origin::sysroot ? Origin::sysroot : Origin::host;
  if (status.id == task.fs->root_id) return make_host_file(task, {handle, flags, status, "/"});
  const std::string path =
      flags & abi::o_tmpfile ? join(target.path(), '#' + std::to_string(status.id.inode)) : target.path();
  auto file = make_host_file(task, {handle, flags, status, path, origin});
  file->is_foreign = is_read_only(task, target.directory) && !file->directory();
  return file;
}

Result<std::shared_ptr<File>> open_existing(Task& task, const Target& target, u32 flags) {
  const host::FileStatus status = REX64_TRY(target.status(task));
  if ((flags & abi::o_creat) && (flags & abi::o_excl)) return Errno::eexist;
  if (flags & abi::o_tmpfile) return Errno::eopnotsupp;
  if (status.type() == abi::s_ifdir) {
    if (File::writes(flags) || (flags & abi::o_creat)) return Errno::eisdir;
    if (target.node) return make_directory_file(task, REX64_TRY(as_directory(task, target)), flags, status);
    return target.file->reopen(task, flags);
  }
  if (flags & abi::o_directory) return Errno::enotdir;
  if (flags & abi::o_path) return std::make_shared<PathFile>(task, flags, status, target);
  if (status.type() == abi::s_iflnk) return Errno::eloop;
  if (target.file) return target.file->reopen(task, flags);
  REX64_TRY(check_mode(task, status, (File::reads(flags) ? abi::r_ok : 0) | (File::writes(flags) ? abi::w_ok : 0)));
  return target.node->open(task, {flags, status, target.path()});
}

bool is_named_fifo(File& file) {
  return file.type() == abi::s_ififo && file.host_file() && file.name().starts_with('/');
}

SysResult wait_for_other_end(Task& task) {
  task.kernel.files().fifo_openers.add(task);
  return retry_later(task);
}

Last treatment_of_last(const std::string& path, u32 flags) {
  const bool creates = flags & abi::o_creat;
  if (creates && path.ends_with('/')) return Last::entry;  // It is refused, whatever is there.
  return (flags & abi::o_nofollow) || (creates && (flags & abi::o_excl)) ? Last::keep : Last::follow;
}

SysResult sys_openat(Task& task, Fd base, InString path, u32 flags, u32 mode) {
  flags = flags & abi::o_path ? flags & path_flags : (flags & known_flags) | abi::o_largefile;
  if ((flags & abi::o_creat) && (flags & abi::o_directory)) return Errno::einval;
  if ((flags & abi::o_tmpfile) && !((flags & abi::o_directory) && File::writes(flags))) return Errno::einval;
  const bool may_wait = !(flags & (abi::o_nonblock | abi::o_path));

  std::shared_ptr<File> file = task.call.file;
  if (!file) {
    const std::string text = REX64_TRY(path.load());
    const Target target = REX64_TRY(resolve(task, base, text, treatment_of_last(text, flags)));
    REX64_TRY(free_descriptor(task));
    auto opened = open_target(task, target, flags, mode);
    if (opened.failed_with(Errno::enxio) && may_wait && REX64_TRY(target.status(task)).type() == abi::s_ififo) {
      return wait_for_other_end(task);
    }
    file = REX64_TRY(std::move(opened));
    if (is_named_fifo(*file)) task.kernel.files().fifo_openers.wake_all(task.kernel);
  }
  if (may_wait && is_named_fifo(*file) && !file->is_writable() && !file->host_file()->has_met_writer()) {
    task.call.file = file;
    file->watch(task, abi::pollin);
    return wait_for_other_end(task);
  }
  return add_descriptor(task, file, flags);
}

SysResult sys_open(Task& task, InString path, u32 flags, u32 mode) {
  return sys_openat(task, working_directory, path, flags, mode);
}

SysResult sys_creat(Task& task, InString path, u32 mode) {
  return sys_open(task, path, abi::o_wronly | abi::o_creat | abi::o_trunc, mode);
}

constexpr Syscall open_rows[] = {
    row<sys_open>(2, "open"),
    row<sys_creat>(85, "creat"),
    row<sys_openat>(257, "openat"),
    unsupported(437, "openat2", "Programs fall back to openat."),
};

}  // namespace

Syscalls open_calls() { return open_rows; }

Result<std::shared_ptr<File>> open_target(Task& task, const Target& target, u32 flags, u32 mode) {
  if (target.has_trailing_slash && (flags & abi::o_creat)) return Errno::eisdir;
  if (File::writes(flags) && !(flags & abi::o_excl)) {
    const auto existing = target.status(task);
    if (existing && is_being_executed(task.kernel, existing->id)) return Errno::etxtbsy;
  }
  auto file = REX64_TRY(target.file || target.node ? open_existing(task, target, flags)
                                                   : open_on_host(task, target, flags, mode));
  if (flags & abi::o_trunc) task.kernel.files().page_cache.on_change(file->id(), {0, abi::largest_offset});
  return file;
}

Result<> check_access(Task& task, const Target& target, u32 access) {
  const auto entry = target.entry();
  if (entry) return file_system(task).check_access(*entry, access);
  return check_mode(task, REX64_TRY(target.status(task)), access);
}

Result<std::string> read_link(Task& task, const Target& target) {
  if (target.node) return target.node->link.empty() ? Errno::einval : Result<std::string>(target.node->link);
  if (target.file && target.file->type() != abi::s_iflnk) return Errno::enoent;
  return file_system(task).read_link(REX64_TRY(target.entry()));
}

u32 permitted_mode(const Task& task, u32 mode) {
  return mode & 07777 & ~(task.kernel.options().is_confined() ? abi::s_isuid | abi::s_isgid : 0);
}

u32 creation_mode(const Task& task, u32 mode) { return permitted_mode(task, mode) & ~task.fs->creation_mask; }

Result<std::shared_ptr<ExecutableFile>> open_executable(Task& task, const ExecutablePath& where) {
  const Fd base{where.folder};
  const Target target =
      where.path.empty() ? Target{.file = REX64_TRY(any_file_of(task, base))}
                         : REX64_TRY(resolve(task, base, where.path, where.follows_link ? Last::follow : Last::keep));
  const u32 type = REX64_TRY(target.status(task)).type();
  if (type == abi::s_iflnk) return Errno::eloop;
  if (type == abi::s_ifdir && !where.needs_execute_bit) return Errno::eisdir;
  if (type != abi::s_ifreg) return Errno::eacces;
  if (where.needs_execute_bit) REX64_TRY(check_access(task, target, abi::x_ok));
  const auto file = REX64_TRY(open_target(task, target, abi::o_rdonly));
  const auto mapped = file->map(false, {.read = true, .execute = true});
  if (!mapped) return Errno::eacces;
  return std::make_shared<ExecutableFile>(file, mapped->object);
}

std::string ExecutableFile::path() const { return file_->name(); }

Result<MappedFile> map_descriptor(Task& task, i32 descriptor, bool is_shared, emu::Protection protection) {
  File& file = *REX64_TRY(file_of(task, {descriptor}));
  if (!file.is_readable() || (is_shared && protection.write && !file.is_writable())) return Errno::eacces;
  return file.map(is_shared, protection);
}

}  // namespace rex64::sys
