// Making, linking, renaming and removing names.
#include "syscalls/files/calls.hpp"
#include "syscalls/files/layer.hpp"
#include "syscalls/files/open.hpp"

namespace rex64::sys {
namespace {

Result<Target> resolve_new(Task& task, Fd base, InString path, bool is_directory) {
  Target target = REX64_TRY(resolve(task, base, path, Last::entry));
  if (target.node || target.name == "." || target.name == "..") return Errno::eexist;
  if (target.has_trailing_slash && !is_directory) return target.status(task) ? Errno::eexist : Errno::enoent;
  return target;
}

Result<> check_is_directory(Task& task, const Target& target) {
  return REX64_TRY(target.status(task)).type() == abi::s_ifdir ? Result<>() : Errno::enotdir;
}

SysResult sys_mkdirat(Task& task, Fd base, InString path, u32 mode) {
  const Target target = REX64_TRY(resolve_new(task, base, path, true));
  return file_system(task).make_directory(REX64_TRY(target.entry_to_change(task)), creation_mode(task, mode));
}

SysResult sys_mknodat(Task& task, Fd base, InString path, u32 mode, u32 device) {
  const Target target = REX64_TRY(resolve_new(task, base, path, false));
  const u32 type = mode & abi::s_ifmt;
  if (task.kernel.options().is_confined() && (type == abi::s_ifchr || type == abi::s_ifblk)) return Errno::eperm;
  return file_system(task).make_node(REX64_TRY(target.entry_to_change(task)), type | creation_mode(task, mode), device);
}

SysResult sys_symlinkat(Task& task, InString text, Fd base, InString path) {
  const std::string link = REX64_TRY(text.load());
  const Target target = REX64_TRY(resolve_new(task, base, path, false));
  return file_system(task).make_symbolic_link(REX64_TRY(target.entry_to_change(task)), link);
}

SysResult sys_linkat(Task& task, Fd old_base, InString old_path, Fd base, InString path, u32 flags) {
  if (flags & ~(abi::at_symlink_follow | abi::at_empty_path)) return Errno::einval;
  const u32 following = flags & abi::at_symlink_follow ? 0 : abi::at_symlink_nofollow;
  const Target existing = REX64_TRY(resolve_at(task, old_base, old_path, following | (flags & abi::at_empty_path)));
  const Target target = REX64_TRY(resolve_new(task, base, path, false));
  if (existing.entry().failed_with(Errno::eperm)) return Errno::exdev;
  return file_system(task).link(REX64_TRY(existing.entry_to_change(task)), REX64_TRY(target.entry_to_change(task)));
}

SysResult sys_unlinkat(Task& task, Fd base, InString path, u32 flags) {
  if (flags & ~abi::at_removedir) return Errno::einval;
  const Target target = REX64_TRY(resolve(task, base, path, Last::entry));
  if (target.name == "." || target.name == "..") {
    return !flags ? Errno::eisdir : target.name == "." ? Errno::einval : Errno::enotempty;
  }
  if (target.has_trailing_slash) REX64_TRY(check_is_directory(task, target));
  return file_system(task).remove(REX64_TRY(target.entry_to_change(task)), flags != 0);
}

SysResult sys_renameat2(Task& task, Fd from_base, InString from_path, Fd to_base, InString to_path, u32 flags) {
  if (flags != 0 && flags != abi::rename_noreplace && flags != abi::rename_exchange) return Errno::einval;
  const Target from = REX64_TRY(resolve(task, from_base, from_path, Last::entry));
  const Target to = REX64_TRY(resolve(task, to_base, to_path, Last::entry));
  if (from.name == "." || from.name == ".." || to.name == "." || to.name == "..") return Errno::ebusy;
  if (from.node || to.node) return Errno::exdev;
  if (from.has_trailing_slash || to.has_trailing_slash) REX64_TRY(check_is_directory(task, from));
  return file_system(task).rename(REX64_TRY(from.entry_to_change(task)), REX64_TRY(to.entry_to_change(task)), flags);
}

SysResult sys_readlinkat(Task& task, Fd base, InString path, OutBytes text, i32 size) {
  if (size <= 0) return Errno::einval;
  if (!path) return Errno::efault;
  if (base.number == abi::at_fdcwd && REX64_TRY(path.load()).empty()) return Errno::enoent;
  const Target target = REX64_TRY(resolve_at(task, base, path, abi::at_symlink_nofollow | abi::at_empty_path));
  if (target.file && target.has_trailing_slash) return Errno::einval;
  const std::string link = REX64_TRY(read_link(task, target));
  Buffer buffer(text, u64(size));
  REX64_TRY(buffer.put(bytes_in(link)));
  return buffer.done();
}

SysResult sys_renameat(Task& task, Fd from_base, InString from, Fd to_base, InString to) {
  return sys_renameat2(task, from_base, from, to_base, to, 0);
}
SysResult sys_rename(Task& task, InString from, InString to) {
  return sys_renameat(task, working_directory, from, working_directory, to);
}
SysResult sys_mkdir(Task& task, InString path, u32 mode) { return sys_mkdirat(task, working_directory, path, mode); }
SysResult sys_rmdir(Task& task, InString path) {
  return sys_unlinkat(task, working_directory, path, abi::at_removedir);
}
SysResult sys_unlink(Task& task, InString path) { return sys_unlinkat(task, working_directory, path, 0); }
SysResult sys_link(Task& task, InString existing, InString path) {
  return sys_linkat(task, working_directory, existing, working_directory, path, 0);
}
SysResult sys_symlink(Task& task, InString text, InString path) {
  return sys_symlinkat(task, text, working_directory, path);
}
SysResult sys_readlink(Task& task, InString path, OutBytes text, i32 size) {
  return sys_readlinkat(task, working_directory, path, text, size);
}
SysResult sys_mknod(Task& task, InString path, u32 mode, u32 device) {
  return sys_mknodat(task, working_directory, path, mode, device);
}

constexpr std::string_view no_watching = "Files cannot be watched; programs fall back to polling them.";

constexpr Syscall name_rows[] = {
    row<sys_rename>(82, "rename"),
    row<sys_mkdir>(83, "mkdir"),
    row<sys_rmdir>(84, "rmdir"),
    row<sys_link>(86, "link"),
    row<sys_unlink>(87, "unlink"),
    row<sys_symlink>(88, "symlink"),
    row<sys_readlink>(89, "readlink"),
    row<sys_mknod>(133, "mknod"),
    unsupported(253, "inotify_init", no_watching),
    unsupported(254, "inotify_add_watch", no_watching),
    unsupported(255, "inotify_rm_watch", no_watching),
    row<sys_mkdirat>(258, "mkdirat"),
    row<sys_mknodat>(259, "mknodat"),
    row<sys_unlinkat>(263, "unlinkat"),
    row<sys_renameat>(264, "renameat"),
    row<sys_linkat>(265, "linkat"),
    row<sys_symlinkat>(266, "symlinkat"),
    row<sys_readlinkat>(267, "readlinkat"),
    unsupported(294, "inotify_init1", no_watching),
    row<sys_renameat2>(316, "renameat2"),
};

}  // namespace

Syscalls name_calls() { return name_rows; }

}  // namespace rex64::sys
