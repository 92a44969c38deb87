// The host's tree of files, one name at a time. The caller walks paths and follows links, so it decides where they
// lead.
#pragma once

#include <array>

#include "host/file.hpp"

namespace rex64::host {

// A name without slashes in an open directory; it is never followed if it is a link. An empty name means `base` itself.
struct Entry {
  File& base;
  const std::string& name;
};

// A descriptor that this process was started with.
struct InheritedFile {
  int number = 0;
  u32 flags = 0;
  std::unique_ptr<File> file;
};

class FileSystem {
 public:
  virtual ~FileSystem() = default;

  // The process's state, from which a guest starts. Paths here are the host's, and links in them are followed.
  virtual std::vector<InheritedFile> inherit() = 0;
  virtual u32 creation_mask() = 0;
  virtual Result<std::string> real_path(const std::string& path) = 0;
  virtual Result<std::unique_ptr<File>> open_path(const std::string& path, u32 flags) = 0;
  virtual Result<std::unique_ptr<File>> open_controlling_terminal() = 0;

  virtual void sync() = 0;

  // Modes are used as they are: the process's umask does not apply.
  virtual Result<std::unique_ptr<File>> open(Entry entry, u32 flags, u32 mode) = 0;
  virtual Result<> make_directory(Entry entry, u32 mode) = 0;
  virtual Result<> make_node(Entry entry, u32 mode, u64 device) = 0;
  virtual Result<> make_symbolic_link(Entry entry, const std::string& target) = 0;
  virtual Result<> link(Entry existing, Entry entry) = 0;
  virtual Result<> rename(Entry from, Entry to, u32 flags) = 0;
  virtual Result<> remove(Entry entry, bool is_directory) = 0;

  // A shortcut that a host need not have: opens a directory several names below `base`, unless one of them is a link.
  virtual Result<std::unique_ptr<File>> descend(File& /*base*/, const std::string& /*names*/) { return Errno::enosys; }

  virtual Result<FileStatus> status(Entry entry) = 0;
  virtual Result<std::string> read_link(Entry entry) = 0;
  virtual Result<> check_access(Entry entry, u32 access) = 0;
  virtual Result<> set_mode(Entry entry, u32 mode) = 0;
  virtual Result<> set_owner(Entry entry, u32 user, u32 group) = 0;  // ~0 keeps either as it is.
  virtual Result<> set_times(Entry entry, const std::array<FileTime, 2>& accessed_and_modified) = 0;

  virtual Result<std::string> get_attribute(Entry entry, const std::string& name) = 0;
  virtual Result<> set_attribute(Entry entry, const std::string& name, const std::string& value, u32 flags) = 0;
  virtual Result<> remove_attribute(Entry entry, const std::string& name) = 0;
  virtual Result<std::string> list_attributes(Entry entry) = 0;  // Each name ends in a null byte.
};

}  // namespace rex64::host
