// Walks paths through the host's directories, the sysroot and the synthetic trees.
#include "syscalls/files/path.hpp"

#include <algorithm>

#include "syscalls/files/layer.hpp"

namespace rex64::sys {
namespace {

constexpr u32 most_links = 40;
constexpr u32 to_search = abi::o_path | abi::o_directory;

// Removes the first name from a path, leaving the slashes after it.
std::string take_name(std::string_view& path) {
  path.remove_prefix(std::min(path.find_first_not_of('/'), path.size()));
  const std::string_view name = path.substr(0, path.find('/'));
  path.remove_prefix(name.size());
  return std::string(name);
}

bool has_names(std::string_view path) { return path.find_first_not_of('/') != std::string_view::npos; }

Result<std::shared_ptr<host::File>> open_below(Task& task, host::File& base, const std::string& name,
                                               u32 flags = to_search) {
  return REX64_TRY(file_system(task).open({base, name}, flags, 0));
}

Result<Directory> directory_of(const File& file) {
  if (!file.directory()) return Errno::enotdir;
  if (file.is_foreign) return Errno::eacces;
  return *file.directory();
}

class Walk {
 public:
  Walk(Task& task, Last last) : task_(task), fs_(*task.fs), layer_(task.kernel.files()), last_(last) {}

  Result<Target> from(Directory at, std::string_view path) {
    if (path.starts_with('/')) at = fs_.root;
    for (bool may_skip = true;;) {
      if (auto overlaid = in_sysroot(at, path)) return *std::move(overlaid);
      if (const std::string_view names = may_skip ? plain_directories(at, path) : ""; !names.empty()) {
        may_skip = false;
        if (auto below = file_system(task_).descend(*at.handle, std::string(names))) {
          at = {below.take(), join(at.path, names), at.origin};
          path = path.substr(std::size_t(names.data() + names.size() - path.data()));
        }
      }
      const std::string name = take_name(path);
      const bool is_last = !has_names(path);
      if (name.size() > abi::name_max) return Errno::enametoolong;
      if (name.empty() || name == "." || name == "..") {
        if (is_last && last_ == Last::entry) return Target{at, name.empty() ? "." : name};
        if (name == "..") at = REX64_TRY(parent(at));
        if (is_last) return itself(at);
        continue;
      }

      Target target = look_up(at, name);
      target.has_trailing_slash = is_last && !path.empty();
      if (is_last && (last_ == Last::entry || (last_ == Last::keep && path.empty()))) return target;
      const auto entered = is_last ? Result<Directory>(Errno::enotdir) : enter(task_, target);
      if (entered) {
        at = *entered;
      } else if (target.node && target.node->file) {
        if (is_last) return Target{.file = target.node->file, .has_trailing_slash = !path.empty()};
        at = REX64_TRY(directory_of(*target.node->file));
      } else if (const auto link = link_text(target)) {
        if (++detours_ > most_links) return Errno::eloop;
        return from(std::move(at), *link + std::string(path));
      } else {
        return is_last ? Result<Target>(std::move(target)) : entered.error();
      }
    }
  }

  // Fails for a link, as for anything else that is no directory.
  static Result<Directory> enter(Task& task, const Target& target) {
    const Directory& at = target.directory;
    if (target.name == ".") return at;
    if (!target.node) {
      if (!at.handle) return Errno::enoent;
      const Origin origin = at.origin == Origin::synthetic ? Origin::host : at.origin;
      return Directory{REX64_TRY(open_below(task, *at.handle, target.name)), target.path(), origin};
    }
    if (target.node->status.type() != abi::s_ifdir) return Errno::enotdir;
    return Directory{host_counterpart(task, target.path()), target.path(), Origin::synthetic};
  }

 private:
  bool is_root(const Directory& directory) const { return directory.handle == fs_.root.handle; }

  // All but the last of a path's names, if there are several and the host may be left to walk them.
  std::string_view plain_directories(const Directory& at, std::string_view path) const {
    if (at.origin == Origin::synthetic || !has_names(path)) return {};
    path = path.substr(0, path.find_last_not_of('/'));
    path = path.substr(0, path.rfind('/') + 1);
    if (!has_names(path)) return {};
    path.remove_prefix(path.find_first_not_of('/'));
    const std::string rooted = '/' + std::string(path);
    for (const std::string_view oddity : {"//", "/./", "/../"}) {
      if (rooted.find(oddity) != std::string::npos) return {};
    }
    path.remove_suffix(1);
    return path.find('/') == std::string_view::npos || (is_root(at) && is_synthetic(rooted)) ? "" : path;
  }

  // A confined guest sees only the devices' directory of its own root, for the sake of /dev/shm.
  static std::shared_ptr<host::File> host_counterpart(Task& task, const std::string& path) {
    if (task.kernel.options().is_confined()) {
      return path == "/dev" ? open_below(task, *task.fs->root.handle, "dev").value_or(nullptr) : nullptr;
    }
    const auto host_path = host_path_behind(path);
    auto handle = host_path ? file_system(task).open_path(*host_path, to_search) : Errno::enoent;
    return handle ? handle.take() : nullptr;
  }

  Target look_up(const Directory& at, const std::string& name) const {
    Target target{at, name};
    if (at.origin != Origin::synthetic && !is_root(at)) return target;
    const std::string path = target.path();
    if (is_synthetic(path)) target.node = find_node(task_, path);
    if (!target.node && is_process_directory(path)) target.directory.handle = nullptr;  // The host's are hidden.
    return target;
  }

  Target itself(const Directory& at) const {
    Target target{at, "."};
    if (at.origin == Origin::synthetic) target.node = find_node(task_, at.path);
    return target;
  }

  std::optional<std::string> link_text(const Target& target) const {
    if (target.node) return target.node->link.empty() ? std::nullopt : std::optional(target.node->link);
    if (!target.directory.handle) return std::nullopt;
    auto text = file_system(task_).read_link({*target.directory.handle, target.name});
    return text && !text->empty() ? std::optional(text.take()) : std::nullopt;
  }

  // Roots are known by their inodes: a remembered path would mislead after a directory has been moved.
  Result<Directory> parent(const Directory& at) {
    if (is_root(at)) return at;
    const std::string path = parent_of(at.path);
    if (at.origin == Origin::synthetic || (is_synthetic(path) && find_node(task_, path))) {
      return path == "/" ? fs_.root : Directory{host_counterpart(task_, path), path, Origin::synthetic};
    }
    if (REX64_TRY(is_top(*at.handle, at.origin))) return fs_.root;
    const auto above = REX64_TRY(open_below(task_, *at.handle, ".."));
    if (REX64_TRY(is_top(*above, at.origin))) return fs_.root;
    return Directory{above, path, at.origin};
  }

  Result<bool> is_top(host::File& directory, Origin origin) const {
    const host::FileId id = REX64_TRY(directory.status()).id;
    return origin == Origin::sysroot ? id == layer_.sysroot_id : id == fs_.root_id || id == layer_.root_id;
  }

  // What the sysroot has at a path from the root, unless that is nothing or an empty directory, such as its /tmp.
  std::optional<Target> in_sysroot(const Directory& at, std::string_view path) {
    if (!layer_.sysroot || !is_root(at) || fs_.root_id != layer_.root_id) return std::nullopt;
    std::string_view rest = path;
    const std::string first = take_name(rest);
    if (first.empty() || first == "." || first == ".." || is_synthetic('/' + first)) return std::nullopt;
    if (++overlay_tries_ > most_links) return std::nullopt;
    auto target = from(*layer_.sysroot, path.substr(path.find_first_not_of('/')));
    if (!target) return std::nullopt;
    const auto status = target->status(task_);
    if (!status || (status->type() == abi::s_ifdir && is_empty(*target))) return std::nullopt;
    return target.take();
  }

  bool is_empty(const Target& target) const {
    if (target.directory.origin != Origin::sysroot) return false;
    const auto directory = open_below(task_, *target.directory.handle, target.name, abi::o_directory);
    return directory && (*directory)->list().value_or(std::vector<host::DirectoryEntry>{}).size() <= 2;
  }

  Task& task_;
  FsContext& fs_;
  FileLayer& layer_;
  Last last_;
  u32 detours_ = 0;
  u32 overlay_tries_ = 0;
};

Result<Directory> base_directory(Task& task, Fd base) {
  if (base.number == abi::at_fdcwd) return task.fs->working;
  return directory_of(*REX64_TRY(any_file_of(task, base)));
}

Result<host::FileId> id_at(Task& task, std::shared_ptr<host::File> at, std::string_view path) {
  while (has_names(path)) at = REX64_TRY(open_below(task, *at, take_name(path)));
  return REX64_TRY(at->status()).id;
}

Result<std::string> name_in(Task& task, host::File& parent, host::FileId id) {
  for (const host::DirectoryEntry& entry : REX64_TRY(parent.list())) {
    if (entry.name == "." || entry.name == ".." || (entry.type != 0 && entry.type != abi::s_ifdir)) continue;
    const auto status = file_system(task).status({parent, entry.name});
    if (status && status->id == id) return entry.name;
  }
  return Errno::enoent;
}

}  // namespace

std::string Target::path() const {
  return file ? file->name() : name == "." ? directory.path : join(directory.path, name);
}

Result<host::Entry> Target::entry() const {
  if (file) {
    const auto handle = file->host_file();
    if (!handle || file->is_foreign) return Errno::eperm;
    return host::Entry{*handle, name};
  }
  if (node) return Errno::eperm;
  if (!directory.handle) return Errno::enoent;
  return host::Entry{*directory.handle, name};
}

Result<host::Entry> Target::entry_to_change(const Task& task) const {
  return is_read_only(task, file && file->directory() ? *file->directory() : directory) ? Errno::erofs : entry();
}

bool is_read_only(const Task& task, const Directory& directory) {
  return directory.origin == Origin::sysroot && task.kernel.options().is_confined();
}

Result<host::FileStatus> Target::status(Task& task) const {
  if (file) return file->status();
  if (node) return node->status;
  return file_system(task).status(REX64_TRY(entry()));
}

Result<Target> resolve(Task& task, Fd base, const std::string& path, Last last) {
  if (path.empty()) return Errno::enoent;
  Directory start = path.starts_with('/') ? task.fs->root : REX64_TRY(base_directory(task, base));
  Target target = REX64_TRY(Walk(task, last).from(std::move(start), path));
  if (target.has_trailing_slash && last != Last::entry) {
    const auto status = target.status(task);
    if (status && status->type() != abi::s_ifdir) return Errno::enotdir;
  }
  return target;
}

Result<Target> resolve(Task& task, Fd base, InString path, Last last) {
  return resolve(task, base, REX64_TRY(path.load()), last);
}

Result<Target> resolve_at(Task& task, Fd base, InString path, u32 flags) {
  if (flags & ~(abi::at_symlink_nofollow | abi::at_empty_path)) return Errno::einval;
  const bool may_be_empty = flags & abi::at_empty_path;
  const std::string text = may_be_empty && !path ? "" : REX64_TRY(path.load());
  if (!text.empty() || !may_be_empty) {
    return resolve(task, base, text, flags & abi::at_symlink_nofollow ? Last::keep : Last::follow);
  }
  if (base.number == abi::at_fdcwd) return resolve(task, base, ".", Last::follow);
  return Target{.file = REX64_TRY(any_file_of(task, base))};
}

Result<Target> target_of(Task& task, Fd fd) { return Target{.file = REX64_TRY(file_of(task, fd))->shared_from_this()}; }

Result<Directory> as_directory(Task& task, const Target& target) {
  Directory directory = REX64_TRY(target.file ? directory_of(*target.file) : Walk::enter(task, target));
  if (directory.origin == Origin::synthetic) return directory;
  return REX64_TRY(file_system(task).status({*directory.handle, "."})).id == task.fs->root_id ? task.fs->root
                                                                                              : directory;
}

Result<Directory> resolve_directory(Task& task, const std::string& path) {
  return as_directory(task, REX64_TRY(resolve(task, working_directory, path, Last::follow)));
}

Result<std::string> current_path(Task& task, const Directory& directory) {
  if (directory.origin != Origin::host) return directory.path;
  host::FileId id = REX64_TRY(directory.handle->status()).id;
  const auto found = id_at(task, task.fs->root.handle, directory.path);
  if (found ? *found == id : found.failed_with(Errno::eacces)) return directory.path;

  // It has been moved or removed, so each name is sought in the directory above.
  std::string path;
  for (auto at = directory.handle; id != task.fs->root_id;) {
    if (id == task.kernel.files().root_id) return Errno::enoent;
    at = REX64_TRY(open_below(task, *at, "..", abi::o_directory));
    path.insert(0, '/' + REX64_TRY(name_in(task, *at, id)));
    id = REX64_TRY(at->status()).id;
  }
  return path.empty() ? "/" : path;
}

}  // namespace rex64::sys
