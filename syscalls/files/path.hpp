// Where a path leads. The walk is ours, one name at a time, so that neither ".." nor a link can leave the guest's root.
#pragma once

#include "host/file_system.hpp"
#include "host/paths.hpp"
#include "syscalls/files/descriptors.hpp"
#include "syscalls/files/proc/tree.hpp"

namespace rex64::sys {

enum class Origin : u8 {
  host,
  sysroot,
  synthetic,  // In /proc, /dev or /sys. A host directory, if there is one, supplies the names that we lack.
};

struct Directory {
  std::shared_ptr<host::File> handle;
  std::string path;  // As it was when the walk passed. It is for showing; nothing is ever reached through it unchecked.
  Origin origin = Origin::host;
};

struct FsContext {
  Directory root;
  host::FileId root_id;
  std::string host_prefix;  // What makes a path below the root into the host's.
  Directory working;
  u32 creation_mask = 0;
};

// One of three things: an open file, a synthetic node, or else a name in a host's directory, which need not exist.
struct Target {
  Directory directory{};
  std::string name{};
  std::shared_ptr<File> file{};
  std::optional<Node> node{};
  bool has_trailing_slash = false;

  std::string path() const;
  // These fail with EPERM for what is not the host's to show or to change.
  Result<host::Entry> entry() const;
  Result<host::Entry> entry_to_change(const Task& task) const;
  Result<host::FileStatus> status(Task& task) const;
};

// What to do with a path's last name.
enum class Last : u8 {
  follow,
  keep,   // Do not follow a link, unless a slash comes after it.
  entry,  // It is to be made, removed or renamed: never follow it, and leave "." and ".." as they are.
};

Result<Target> resolve(Task& task, Fd base, const std::string& path, Last last);
Result<Target> resolve(Task& task, Fd base, InString path, Last last);
// With the meanings of AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH; other flags give EINVAL.
Result<Target> resolve_at(Task& task, Fd base, InString path, u32 flags);
Result<Target> target_of(Task& task, Fd fd);

// These need permission to search the directory.
Result<Directory> as_directory(Task& task, const Target& target);
Result<Directory> resolve_directory(Task& task, const std::string& path);

// A confined guest may not change the sysroot, which lies outside its root.
bool is_read_only(const Task& task, const Directory& directory);

// The path that leads to a directory now, through no link.
Result<std::string> current_path(Task& task, const Directory& directory);

constexpr Fd working_directory{abi::at_fdcwd};

using host::is_within;
using host::join;
using host::parent_of;

}  // namespace rex64::sys
