// Hides what depends on the kind of file system: holes, the order of names, the free space.
#include "host/deterministic/file.hpp"

#include <algorithm>

#include "host/deterministic/stream.hpp"

namespace rex64::host::deterministic {

Result<u64> MaskedFile::write(Buffers buffers, std::optional<u64> offset) {
  const u64 size = REX64_TRY(outside_->write(buffers, offset));
  if (size > 0) world_.inodes.mark_modified(inode());
  return size;
}

Result<u64> MaskedFile::seek(i64 offset, u32 whence) {
  if (whence != seek_data && whence != seek_hole) return outside_->seek(offset, whence);
  const u64 size = REX64_TRY(outside_->status()).size;
  if (u64(offset) >= size) return Errno::enxio;
  return outside_->seek(whence == seek_data ? offset : i64(size), seek_set);
}

Result<FileStatus> MaskedFile::status() {
  const FileStatus real = REX64_TRY(outside_->status());
  if (!inode_) inode_ = world_.inodes.find(real.id);
  return world_.inodes.mask(real, *inode_, shows_real_time);
}

Result<VolumeStatus> MaskedFile::volume_status() {
  constexpr u64 ext4_magic = 0xef53, proc_magic = 0x9fa0;
  constexpr u64 blocks = 1 << 26;
  // Confinement has to recognise a /proc.
  const bool is_proc = REX64_TRY(outside_->volume_status()).type == proc_magic;
  return VolumeStatus{.type = is_proc ? proc_magic : ext4_magic,
                      .blocks = blocks,
                      .free_blocks = blocks / 2,
                      .available_blocks = blocks / 2,
                      .inodes = blocks / 4,
                      .free_inodes = blocks / 8};
}

// File systems differ in whether a listing has types, and in whether its numbers are those of stat.
Result<std::vector<DirectoryEntry>> MaskedFile::list() {
  std::vector<DirectoryEntry> entries = REX64_TRY(outside_->list());
  const auto rank = [](const DirectoryEntry& entry) {
    return std::pair(entry.name != "." && entry.name != "..", std::string_view(entry.name));
  };
  std::ranges::sort(entries, {}, rank);
  for (DirectoryEntry& entry : entries) {
    const auto real = world_.outside.file_system().status({*outside_, entry.name});
    entry.inode = real ? world_.inodes.find(real->id)->number : 1;
    entry.type = real ? real->type() : 0;
  }
  return entries;
}

Result<std::unique_ptr<File>> MaskedFile::reopen(u32 flags) {
  auto again = std::make_unique<MaskedFile>(world_, REX64_TRY(outside_->reopen(flags)));
  again->inode_ = inode_;
  again->shows_real_time = shows_real_time;
  if (flags & o_trunc) REX64_TRY(again->modify());
  return again;
}

Socket* MaskedFile::socket() {
  if (!socket_ && outside_->socket()) socket_ = mask_socket(world_, *outside_->socket());
  return socket_.get();
}

Inode& MaskedFile::inode() {
  if (!inode_) inode_ = world_.inodes.find(outside_->status().value_or(FileStatus{}).id);
  return *inode_;
}

Result<> MaskedFile::modify(Result<> result) {
  if (result) world_.inodes.mark_modified(inode());
  return result;
}

File& unmask(File& file) {
  const auto* const masked = dynamic_cast<MaskedFile*>(&file);
  return masked ? masked->outside() : static_cast<Stream&>(file).outside();
}

}  // namespace rex64::host::deterministic
