// The inodes of a file system in memory, and the room that they take.
#pragma once

#include <map>

#include "host/deterministic/clock.hpp"
#include "host/file.hpp"

namespace rex64::host::sandbox {

struct Inode {
  FileStatus status;
  std::string bytes{};                      // A file's contents, or a link's target.
  std::map<std::string, Inode*> entries{};  // A directory's, without the dots.
  Inode* parent = nullptr;                  // A directory's, until it is removed.
  u32 openings = 0;
  std::map<const File*, LockKind> locks{};  // Those of flock.

  bool is_directory() const { return status.type() == s_ifdir; }
  // There is one user, who owns everything.
  Result<> permit(u32 access) const { return access & ~(status.mode >> 6) ? Errno::eacces : Result<>(); }
};

class Volume {
 public:
  Volume(const deterministic::VirtualClock& clock, u64 capacity);

  Inode& root() { return inodes_.begin()->second; }
  VolumeStatus status() const;

  // It lasts until release() finds it without a name or an opening.
  Result<Inode*> make(u32 mode);
  void release(Inode& inode);
  Result<> resize(Inode& file, u64 size);

  // Each name takes room too.
  Result<> add_name(Inode& directory, const std::string& name, Inode& inode);
  void remove_name(Inode& directory, const std::string& name);

  void mark_changed(Inode& inode) const { inode.status.changed = clock_.file_time(); }
  void mark_modified(Inode& inode) const { inode.status.changed = inode.status.modified = clock_.file_time(); }

 private:
  Result<> take_room(u64 size);

  const deterministic::VirtualClock& clock_;
  u64 capacity_;
  u64 used_ = 0;
  u64 inodes_made_ = 0;
  std::map<u64, Inode> inodes_;  // Flat, since a tree of owners could be too deep to destroy.
};

}  // namespace rex64::host::sandbox
