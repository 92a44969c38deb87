#include "host/sandbox/file.hpp"

#include "host/buffers.hpp"

namespace rex64::host::sandbox {

Result<std::unique_ptr<File>> MemoryFile::open(Volume& volume, Inode& inode, u32 flags) {
  if ((flags & o_directory) && !inode.is_directory()) return Errno::enotdir;
  if (!(flags & o_path)) {
    const bool reads = (flags & o_accmode) != o_wronly;
    const bool writes = (flags & o_accmode) != o_rdonly || (flags & o_trunc);
    if (inode.status.type() == s_iflnk) return Errno::eloop;
    if (inode.is_directory() && (writes || (flags & o_creat))) return Errno::eisdir;
    REX64_TRY(inode.permit((reads ? r_ok : 0) | (writes ? w_ok : 0)));
    if (inode.status.type() == s_ifsock) return Errno::enxio;
    if (flags & o_trunc) REX64_TRY(volume.resize(inode, 0));
  }
  return std::make_unique<MemoryFile>(volume, inode, flags);
}

MemoryFile::MemoryFile(Volume& volume, Inode& inode, u32 flags)
    : volume_(volume), inode_(inode), appends_(flags & o_append) {
  ++inode_.openings;
}

MemoryFile::~MemoryFile() {
  inode_.locks.erase(this);
  --inode_.openings;
  volume_.release(inode_);
}

Result<u64> MemoryFile::read(Buffers buffers, std::optional<u64> offset) {
  if (inode_.is_directory()) return Errno::eisdir;
  const u64 start = std::min(offset.value_or(offset_), inode_.status.size);
  const u64 size = scatter(std::string_view(inode_.bytes).substr(std::size_t(start)), buffers);
  if (!offset) offset_ += size;
  return size;
}

Result<u64> MemoryFile::write(Buffers buffers, std::optional<u64> offset) {
  const u64 size = size_of(buffers);
  if (size == 0) return 0;
  u64 at = appends_ ? inode_.status.size : offset.value_or(offset_);
  REX64_TRY(volume_.resize(inode_, std::max(inode_.status.size, at + size)));
  for (const auto piece : buffers) {
    std::ranges::copy(piece, reinterpret_cast<u8*>(inode_.bytes.data()) + at);
    at += piece.size();
  }
  if (!offset) offset_ = at;
  return size;
}

Result<u64> MemoryFile::seek(i64 offset, u32 whence) {
  return offset_ = REX64_TRY(seek_without_holes(offset_, inode_.status.size, offset, whence));
}

Result<> MemoryFile::set_append(bool append) {
  appends_ = append;
  return {};
}

Result<> MemoryFile::allocate(u32 mode, u64 offset, u64 size) {
  if (mode != 0) return Errno::eopnotsupp;
  return volume_.resize(inode_, std::max(inode_.status.size, offset + size));
}

Result<std::vector<DirectoryEntry>> MemoryFile::list() {
  if (!inode_.is_directory()) return Errno::enotdir;
  if (!inode_.parent) return Errno::enoent;
  std::vector<DirectoryEntry> entries{{".", inode_.status.id.inode, s_ifdir},
                                      {"..", inode_.parent->status.id.inode, s_ifdir}};
  for (const auto& [name, inode] : inode_.entries) {
    entries.push_back({name, inode->status.id.inode, inode->status.type()});
  }
  return entries;
}

Result<> MemoryFile::lock_whole(LockKind kind) {
  inode_.locks.erase(this);
  if (kind == LockKind::none) return {};
  const bool is_held = !inode_.locks.empty();
  if (is_held && (kind == LockKind::exclusive || inode_.locks.begin()->second == LockKind::exclusive)) {
    return Errno::eagain;
  }
  inode_.locks[this] = kind;
  return {};
}

}  // namespace rex64::host::sandbox
