// Numbers files, and masks their status.
#include "host/deterministic/inodes.hpp"

namespace rex64::host::deterministic {
namespace {

constexpr u64 only_device = device_number(8, 1);
constexpr u64 block_size = 4096;
constexpr u64 sector_size = 512;
constexpr u32 nobody = 65534;

}  // namespace

std::shared_ptr<Inode> Inodes::find(FileId id) {
  std::shared_ptr<Inode>& inode = inodes_[id];
  if (!inode) inode = std::make_shared<Inode>(Inode{++last_number_});
  return inode;
}

std::shared_ptr<Inode> Inodes::create(FileId id) {
  forget(id);
  auto inode = find(id);
  inode->accessed = inode->modified = inode->changed = clock_.file_time();
  return inode;
}

void Inodes::reserve(FileId id) {
  if (inodes_.contains(id)) ++last_number_;
  find(id);
}

// Python runs a cached .pyc file if it records the time and size that the source has now. Given a fixed time, it would
// compile its whole library on each run, and then miss an edit that keeps a file's size.
bool Inodes::shows_real_time(std::string_view name) const { return keeps_times_ || name.ends_with(".py"); }

FileStatus Inodes::mask(const FileStatus& real, const Inode& inode, bool shows_real_time) const {
  const bool is_directory = real.type() == s_ifdir;
  const bool is_device = real.type() == s_ifchr || real.type() == s_ifblk;
  const u32 permissions = real.type() == s_iflnk ? 0777 : inode.permissions.value_or(real.mode & ~s_ifmt);
  const u64 size = is_directory ? block_size : real.type() == s_ifreg || real.type() == s_iflnk ? real.size : 0;
  const FileTime real_time{real.modified.seconds, keeps_times_ ? real.modified.nanoseconds : 0};
  const FileTime before = shows_real_time ? real_time : old_time;
  return {.id = {only_device, inode.number},
          .mode = real.type() | permissions,
          .links = is_directory ? std::min(real.links, 1U) : real.links,  // 1 says that subfolders are not counted.
          .user = real.user == host_user_ || real.user == 0 ? guest_user : nobody,
          .group = guest_user,
          .special_device = is_device ? real.special_device : 0,
          .size = size,
          .block_size = block_size,
          .blocks = real.type() == s_iflnk ? 0 : (size + block_size - 1) / block_size * (block_size / sector_size),
          .accessed = inode.accessed.value_or(before),
          .modified = inode.modified.value_or(before),
          .changed = inode.changed.value_or(before)};
}

}  // namespace rex64::host::deterministic
