// Reading and changing a file's status: the stat family, access, chmod, chown and the times.
#include "syscalls/files/calls.hpp"
#include "syscalls/files/layer.hpp"
#include "syscalls/files/open.hpp"

namespace rex64::sys {
namespace {

using Times = std::array<host::FileTime, 2>;

constexpr u32 unchanged_id = ~0U;
constexpr u32 hints = abi::at_no_automount | abi::at_statx_sync_type;

abi::Stat to_stat(const host::FileStatus& status) {
  return {.device = status.id.device,
          .inode = status.id.inode,
          .links = status.links,
          .mode = status.mode,
          .user = status.user,
          .group = status.group,
          .special_device = status.special_device,
          .size = status.size,
          .block_size = status.block_size,
          .blocks = status.blocks,
          .accessed = status.accessed,
          .modified = status.modified,
          .changed = status.changed};
}

abi::Statx to_statx(const host::FileStatus& status) {
  return {.block_size = u32(status.block_size),
          .links = status.links,
          .user = status.user,
          .group = status.group,
          .mode = status.mode,
          .inode = status.id.inode,
          .size = status.size,
          .blocks = status.blocks,
          .accessed = status.accessed,
          .changed = status.changed,
          .modified = status.modified,
          .special_major = abi::major_of(status.special_device),
          .special_minor = abi::minor_of(status.special_device),
          .device_major = abi::major_of(status.id.device),
          .device_minor = abi::minor_of(status.id.device)};
}

abi::Statfs to_statfs(const host::VolumeStatus& volume) {
  return {.type = volume.type,
          .block_size = volume.block_size,
          .blocks = volume.blocks,
          .free_blocks = volume.free_blocks,
          .available_blocks = volume.available_blocks,
          .inodes = volume.inodes,
          .free_inodes = volume.free_inodes,
          .id = volume.id,
          .longest_name = volume.longest_name,
          .fragment_size = volume.block_size,
          .flags = volume.flags | abi::Statfs::flags_are_valid};
}

Result<host::FileStatus> status_at(Task& task, Fd base, InString path, u32 flags) {
  return REX64_TRY(resolve_at(task, base, path, flags & ~hints)).status(task);
}

SysResult sys_newfstatat(Task& task, Fd base, InString path, Out<abi::Stat> status, u32 flags) {
  return status.store(to_stat(REX64_TRY(status_at(task, base, path, flags))));
}
SysResult sys_stat(Task& task, InString path, Out<abi::Stat> status) {
  return sys_newfstatat(task, working_directory, path, status, 0);
}
SysResult sys_lstat(Task& task, InString path, Out<abi::Stat> status) {
  return sys_newfstatat(task, working_directory, path, status, abi::at_symlink_nofollow);
}
SysResult sys_fstat(Task& task, Fd fd, Out<abi::Stat> status) {
  const auto file = REX64_TRY(any_file_of(task, fd));
  return status.store(to_stat(REX64_TRY(file->status())));
}
SysResult sys_statx(Task& task, Fd base, InString path, u32 flags, u32 fields, Out<abi::Statx> status) {
  if ((fields & abi::Statx::reserved_field) || (flags & abi::at_statx_sync_type) == abi::at_statx_sync_type) {
    return Errno::einval;
  }
  return status.store(to_statx(REX64_TRY(status_at(task, base, path, flags))));
}

Result<host::VolumeStatus> volume_of(File& file) {
  if (const auto handle = file.host_file()) return handle->volume_status();
  if (file.type() == abi::s_ififo) return host::VolumeStatus{.type = abi::pipefs_magic};
  return host::VolumeStatus{.type = is_within(file.name(), "/proc") ? abi::proc_magic : abi::tmpfs_magic};
}

SysResult sys_fstatfs(Task& task, Fd fd, Out<abi::Statfs> volume) {
  const auto file = REX64_TRY(any_file_of(task, fd));
  return volume.store(to_statfs(REX64_TRY(volume_of(*file))));
}
SysResult sys_statfs(Task& task, InString path, Out<abi::Statfs> volume) {
  const Target target = REX64_TRY(resolve(task, working_directory, path, Last::follow));
  const auto file = target.file ? target.file : REX64_TRY(open_target(task, target, abi::o_path));
  return volume.store(to_statfs(REX64_TRY(volume_of(*file))));
}

SysResult sys_faccessat2(Task& task, Fd base, InString path, u32 access, u32 flags) {
  if (access & ~(abi::r_ok | abi::w_ok | abi::x_ok)) return Errno::einval;
  return check_access(task, REX64_TRY(resolve_at(task, base, path, flags & ~abi::at_eaccess)), access);
}
SysResult sys_faccessat(Task& task, Fd base, InString path, u32 access) {
  return sys_faccessat2(task, base, path, access, 0);
}
SysResult sys_access(Task& task, InString path, u32 access) {
  return sys_faccessat(task, working_directory, path, access);
}

// The status of a pipe, a memfd or the like, which is ours to change.
host::FileStatus* own_status(const Target& target) {
  return target.file && !target.file->host_file() ? &target.file->own_status() : nullptr;
}

Result<> change_mode(Task& task, const Target& target, u32 mode) {
  auto* const status = own_status(target);
  if (!status) return file_system(task).set_mode(REX64_TRY(target.entry_to_change(task)), permitted_mode(task, mode));
  status->mode = status->type() | permitted_mode(task, mode);
  return {};
}

SysResult sys_fchmodat2(Task& task, Fd base, InString path, u32 mode, u32 flags) {
  return change_mode(task, REX64_TRY(resolve_at(task, base, path, flags)), mode);
}
SysResult sys_fchmodat(Task& task, Fd base, InString path, u32 mode) {
  return sys_fchmodat2(task, base, path, mode, 0);
}
SysResult sys_chmod(Task& task, InString path, u32 mode) { return sys_fchmodat(task, working_directory, path, mode); }
SysResult sys_fchmod(Task& task, Fd fd, u32 mode) { return change_mode(task, REX64_TRY(target_of(task, fd)), mode); }

Result<> change_owner(Task& task, const Target& target, Uid user, Gid group) {
  auto* const status = own_status(target);
  if (!status) return file_system(task).set_owner(REX64_TRY(target.entry_to_change(task)), user, group);
  if (user != unchanged_id && user != status->user && !task.credentials->is_privileged()) return Errno::eperm;
  if (user != unchanged_id) status->user = user;
  if (group != unchanged_id) status->group = group;
  return {};
}

SysResult sys_fchownat(Task& task, Fd base, InString path, Uid user, Gid group, u32 flags) {
  return change_owner(task, REX64_TRY(resolve_at(task, base, path, flags)), user, group);
}
SysResult sys_chown(Task& task, InString path, Uid user, Gid group) {
  return sys_fchownat(task, working_directory, path, user, group, 0);
}
SysResult sys_lchown(Task& task, InString path, Uid user, Gid group) {
  return sys_fchownat(task, working_directory, path, user, group, abi::at_symlink_nofollow);
}
SysResult sys_fchown(Task& task, Fd fd, Uid user, Gid group) {
  return change_owner(task, REX64_TRY(target_of(task, fd)), user, group);
}

// A null path means the descriptor itself, and no times mean now.
Result<> change_times(Task& task, Fd base, InString path, std::optional<Times> given, u32 flags) {
  const Times times = given.value_or(Times{{{0, abi::utime_now}, {0, abi::utime_now}}});
  for (const host::FileTime& time : times) {
    const bool is_special = time.nanoseconds == abi::utime_now || time.nanoseconds == abi::utime_omit;
    if (!is_special && (time.nanoseconds < 0 || time.nanoseconds >= second)) return Errno::einval;
  }
  if (!path && base.number == abi::at_fdcwd) return Errno::efault;
  if (!path && flags) return Errno::einval;
  const Target target = REX64_TRY(path ? resolve_at(task, base, path, flags) : target_of(task, base));
  if (target.node && !given) return {};  // Its times are always now.
  auto* const status = own_status(target);
  if (!status) return file_system(task).set_times(REX64_TRY(target.entry_to_change(task)), times);
  for (const auto& [field, time] : {std::pair(&status->accessed, times[0]), std::pair(&status->modified, times[1])}) {
    if (time.nanoseconds != abi::utime_omit) *field = time.nanoseconds == abi::utime_now ? file_time_now(task) : time;
  }
  return {};
}

SysResult sys_utimensat(Task& task, Fd base, InString path, In<Times> times, u32 flags) {
  return change_times(task, base, path, REX64_TRY(times.load_unless_null()), flags);
}
SysResult sys_futimesat(Task& task, Fd base, InString path, In<std::array<abi::Timeval, 2>> coarse_times) {
  std::optional<Times> times;
  if (const auto coarse = REX64_TRY(coarse_times.load_unless_null())) {
    times.emplace();
    for (std::size_t i = 0; i < times->size(); ++i) {
      const auto [seconds, microseconds] = (*coarse)[i];
      if (microseconds < 0 || microseconds >= second / microsecond) return Errno::einval;
      (*times)[i] = {seconds, microseconds * microsecond};
    }
  }
  return change_times(task, base, path, times, 0);
}
SysResult sys_utimes(Task& task, InString path, In<std::array<abi::Timeval, 2>> times) {
  return sys_futimesat(task, working_directory, path, times);
}
SysResult sys_utime(Task& task, InString path, In<std::array<i64, 2>> whole_seconds) {
  std::optional<Times> times;
  if (const auto seconds = REX64_TRY(whole_seconds.load_unless_null())) times = {{{(*seconds)[0]}, {(*seconds)[1]}}};
  return change_times(task, working_directory, path, times, 0);
}

constexpr std::string_view effective_ids = "Checks the effective user and group, never the real ones.";

constexpr Syscall status_rows[] = {
    row<sys_stat>(4, "stat"),
    row<sys_fstat>(5, "fstat"),
    row<sys_lstat>(6, "lstat"),
    row<sys_access>(21, "access").except(effective_ids),
    row<sys_chmod>(90, "chmod"),
    row<sys_fchmod>(91, "fchmod"),
    row<sys_chown>(92, "chown"),
    row<sys_fchown>(93, "fchown"),
    row<sys_lchown>(94, "lchown"),
    row<sys_utime>(132, "utime"),
    row<sys_statfs>(137, "statfs"),
    row<sys_fstatfs>(138, "fstatfs"),
    row<sys_utimes>(235, "utimes"),
    row<sys_fchownat>(260, "fchownat"),
    row<sys_futimesat>(261, "futimesat"),
    row<sys_newfstatat>(262, "newfstatat"),
    row<sys_fchmodat>(268, "fchmodat"),
    row<sys_faccessat>(269, "faccessat").except(effective_ids),
    row<sys_utimensat>(280, "utimensat"),
    row<sys_statx>(332, "statx").except("Reports the fields of stat only, so no birth time."),
    row<sys_faccessat2>(439, "faccessat2").except(effective_ids),
    row<sys_fchmodat2>(452, "fchmodat2"),
};

}  // namespace

Syscalls status_calls() { return status_rows; }

}  // namespace rex64::sys
