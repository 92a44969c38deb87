#include "host/sandbox/volume.hpp"

#include "host/deterministic/inodes.hpp"

namespace rex64::host::sandbox {
namespace {

constexpr u64 device = device_number(0, 30);
constexpr u64 tmpfs_magic = 0x0102'1994;
constexpr u64 block_size = 4096;
constexpr u64 sector_size = 512;
// Roughly what they take of the host's memory.
constexpr u64 inode_size = 512;
constexpr u64 name_size = 384;

}  // namespace

// The root is free.
Volume::Volume(const deterministic::VirtualClock& clock, u64 capacity) : clock_(clock), capacity_(inode_size) {
  Inode& top = *make(s_ifdir | 0755).value();
  top.parent = &top;
  top.status.links = 2;
  capacity_ = capacity;
  used_ = 0;
}

VolumeStatus Volume::status() const {
  const u64 free = capacity_ - used_;
  return {.type = tmpfs_magic,
          .blocks = capacity_ / block_size,
          .free_blocks = free / block_size,
          .available_blocks = free / block_size,
          .inodes = capacity_ / (inode_size + name_size),
          .free_inodes = free / (inode_size + name_size)};
}

Result<> Volume::take_room(u64 size) {
  if (size > capacity_ - used_) return Errno::enospc;
  used_ += size;
  return {};
}

Result<Inode*> Volume::make(u32 mode) {
  REX64_TRY(take_room(inode_size));
  const u64 number = ++inodes_made_;
  Inode& inode = inodes_[number] = {{.id = {device, number},
                                     .mode = mode,
                                     .links = 0,
                                     .user = deterministic::guest_user,
                                     .group = deterministic::guest_user,
                                     .accessed = clock_.file_time()}};
  mark_modified(inode);
  return &inode;
}

void Volume::release(Inode& inode) {
  if (inode.status.links > 0 || inode.openings > 0) return;
  used_ -= inode_size + inode.bytes.size();
  inodes_.erase(u64{inode.status.id.inode});
}

Result<> Volume::resize(Inode& file, u64 size) {
  const u64 old_size = file.bytes.size();
  if (size > old_size) REX64_TRY(take_room(size - old_size));
  file.bytes.resize(std::size_t(size));
  if (size < old_size) used_ -= old_size - size;
  if (size < file.bytes.capacity() / 4) file.bytes.shrink_to_fit();
  file.status.size = size;
  file.status.blocks = (size + block_size - 1) / block_size * (block_size / sector_size);
  mark_modified(file);
  return {};
}

// A directory's links are its name, its own "." and the ".." of each directory in it.
Result<> Volume::add_name(Inode& directory, const std::string& name, Inode& inode) {
  REX64_TRY(take_room(name_size));
  directory.entries[name] = &inode;
  inode.status.links += inode.is_directory() ? 2 : 1;
  if (inode.is_directory()) {
    inode.parent = &directory;
    ++directory.status.links;
  }
  mark_changed(inode);
  mark_modified(directory);
  return {};
}

void Volume::remove_name(Inode& directory, const std::string& name) {
  Inode& inode = *directory.entries.extract(name).mapped();
  used_ -= name_size;
  inode.status.links -= inode.is_directory() ? 2 : 1;
  if (inode.is_directory()) {
    inode.parent = nullptr;
    --directory.status.links;
  }
  mark_changed(inode);
  mark_modified(directory);
  release(inode);
}

}  // namespace rex64::host::sandbox
