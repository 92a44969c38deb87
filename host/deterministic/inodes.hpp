// What guests are told about files, in place of what the host's file systems say.
#pragma once

#include <map>

#include "host/deterministic/clock.hpp"

namespace rex64::host::deterministic {

constexpr u32 guest_user = 1000;  // Its group has the same number.

// What has happened to a file during this run.
struct Inode {
  u64 number = 0;
  std::optional<FileTime> accessed{};
  std::optional<FileTime> modified{};
  std::optional<FileTime> changed{};
  std::optional<u32> permissions{};  // Those that the guest asked for, where the host's umask has taken some away.
};

class Inodes {
 public:
  // Of every file that was there before the run: too old to be taken for just written, too young to be cleaned away.
  static constexpr FileTime old_time{VirtualClock::start_date - 60, 0};

  Inodes(const VirtualClock& clock, u32 host_user, bool keeps_times)
      : clock_(clock), host_user_(host_user), keeps_times_(keeps_times) {}

  // Files are numbered in the order in which they are met.
  std::shared_ptr<Inode> find(FileId id);
  // For a new file, to which the host may have given the number of one that has gone.
  std::shared_ptr<Inode> create(FileId id);
  void forget(FileId id) { inodes_.erase(id); }
  // Uses up a number even if the file has one, so that later numbers do not depend on that.
  void reserve(FileId id);

  void mark_changed(Inode& inode) const { inode.changed = clock_.file_time(); }
  void mark_modified(Inode& inode) const { inode.modified = inode.changed = clock_.file_time(); }

  bool shows_real_time(std::string_view name) const;
  FileStatus mask(const FileStatus& real, const Inode& inode, bool shows_real_time) const;

 private:
  const VirtualClock& clock_;
  u32 host_user_;
  bool keeps_times_;
  std::map<FileId, std::shared_ptr<Inode>> inodes_;
  u64 last_number_ = 1'000'000;
};

}  // namespace rex64::host::deterministic
