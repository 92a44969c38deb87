// Opening, transfers and status.
#include "host/windows/disk_file.hpp"

#include <winioctl.h>

#include <bit>
#include <limits>

#include "host/buffers.hpp"
#include "host/windows/paths.hpp"
#include "host/windows/text.hpp"
#include "host/windows/wine_links.hpp"

namespace rex64::host {
namespace {

constexpr u64 largest_offset = std::numeric_limits<i64>::max();
constexpr std::size_t batch_size = 256 << 10;  // Heaps hand out this much without asking the kernel.
constexpr u64 large_hole = 64 << 20;
constexpr DWORD elsewhere_attributes =
    FILE_ATTRIBUTE_OFFLINE | 0x440000;  // With "recall on open" and "on data access".

Result<FILE_BASIC_INFORMATION> basics_of(HANDLE file) {
  return nt::query<FILE_BASIC_INFORMATION>(file, FileBasicInformation);
}

LARGE_INTEGER ticks_to_set(FileTime time) {
  if (time.nanoseconds == utime_omit) return {};
  if (time.nanoseconds != utime_now) return nt::to_ticks(time);
  FILETIME now{};
  GetSystemTimePreciseAsFileTime(&now);
  return std::bit_cast<LARGE_INTEGER>(now);
}

// Removes the pieces for one call from the front of `buffers`.
Buffers take_batch(Buffers& buffers) {
  std::size_t count = 1;
  for (u64 size = buffers[0].size(); count < buffers.size() && size + buffers[count].size() <= batch_size; ++count) {
    size += buffers[count].size();
  }
  return std::exchange(buffers, buffers.subspan(count)).first(count);
}

}  // namespace

DiskFile::DiskFile(std::shared_ptr<Inodes> inodes, nt::Opened opened, ACCESS_MASK access, FileId id)
    : inodes_(std::move(inodes)),
      inode_(inodes_->find_or_make(id)),
      handle_(std::move(opened.handle)),
      locks_(handle()),
      access_(access),
      is_new_(opened.is_new) {}

DiskFile::Opened DiskFile::adopt(const std::shared_ptr<Inodes>& inodes, nt::Opened opened, ACCESS_MASK access,
                                 std::optional<u64> volume) {
  const HANDLE handle = opened.handle.get();
  const FileId id{volume ? *volume : nt::volume_of(handle).value_or(0), REX64_TRY(nt::index_of(handle))};
  return std::make_unique<DiskFile>(inodes, std::move(opened), access, id);
}

DiskFile::Opened DiskFile::inherit(const std::shared_ptr<Inodes>& inodes, Handle handle) {
  auto file = REX64_TRY(adopt(inodes, {std::move(handle)}, 0, std::nullopt));
  file->own_position_.reset();
  return file;
}

DiskFile::Opened DiskFile::open(const std::shared_ptr<Inodes>& inodes, nt::Name name, nt::Opening opening,
                                std::optional<u64> volume) {
  nt::Opening as_itself = opening;
  as_itself.options |= FILE_OPEN_REPARSE_POINT;
  nt::Opened opened = REX64_TRY(nt::open(name, as_itself));
  const DWORD attributes = REX64_TRY(basics_of(opened.handle.get())).FileAttributes;

  std::optional<std::string> link;
  if (attributes & FILE_ATTRIBUTE_REPARSE_POINT) {
    const auto point = nt::reparse_point(opened.handle.get());
    link = point ? link_in(*point) : std::nullopt;
    // A mounted volume, or a file that a driver keeps compressed or in the cloud.
    if (auto followed = point && !link ? nt::open(name, opening) : Errno::einval) {
      opened = followed.take();
      volume.reset();
    }
  }

  auto file = REX64_TRY(adopt(inodes, std::move(opened), opening.access, volume));
  if (link) {
    file->kind_ = {s_iflnk, *link};
  } else if (attributes & FILE_ATTRIBUTE_DIRECTORY) {
    file->kind_ = {s_ifdir};
  } else if ((attributes & FILE_ATTRIBUTE_SYSTEM) && !(attributes & elsewhere_attributes)) {
    file->kind_ = special_file_in(file->first_bytes(largest_special_file)).value_or(file->kind_);
  }
  return file;
}

DiskFile::Opened DiskFile::open_child(std::wstring_view name, const nt::Opening& opening) const {
  if (inode_->is_removed_directory) return Errno::enoent;
  auto file = REX64_TRY(open(inodes_, {anchor(), name}, opening, inode_->id.device));
  if (!runs_under_wine() || file->is_new()) return file;
  const auto target = REX64_TRY(link_followed({anchor(), name}, file->handle()));
  if (!target) return file;
  if ((opening.access & DELETE) || opening.access == FILE_WRITE_ATTRIBUTES) return Errno::eperm;
  return stand_in_for_link(name, *target);
}

// Wine has no handle for the link itself, so it borrows its directory's times.
DiskFile::Opened DiskFile::stand_in_for_link(std::wstring_view name, const std::string& target) const {
  const FileId id{inode_->id.device, inode_->id.inode ^ std::hash<std::wstring_view>{}(name)};
  auto link = std::make_unique<DiskFile>(inodes_, REX64_TRY(nt::open({anchor(), {}}, {})), 0, id);
  link->kind_ = {s_iflnk, target};
  return link;
}

DiskFile::Opened DiskFile::open_parent(const nt::Opening& opening) const {
  if (inode_->is_removed_directory) return Errno::enoent;  // It is now in a folder that is no business of the guest's.
  const std::wstring here = REX64_TRY(path_of(anchor()));
  const std::wstring root = root_of(here);
  if (here.size() <= root.size()) return open(inodes_, {nullptr, nt_path(REX64_TRY(path_to_host("/")))}, opening);
  return open(inodes_, {nullptr, nt_path(here.substr(0, std::max(here.rfind(L'\\'), root.size())))}, opening);
}

DiskFile::Opened DiskFile::open_again(const nt::Opening& opening) const {
  auto file = REX64_TRY(open(inodes_, {anchor(), {}}, opening, inode_->id.device));
  if (file->inode_ != inode_) return Errno::enoent;  // Some file systems go by the name that it used to have.
  file->is_guest_root = is_guest_root;
  return file;
}

ACCESS_MASK DiskFile::access_for(u32 flags) {
  if (flags & o_path) return 0;
  const u32 mode = flags & o_accmode;
  return (mode != o_wronly ? FILE_GENERIC_READ : 0) | (mode != o_rdonly || (flags & o_trunc) ? FILE_GENERIC_WRITE : 0);
}

Result<> DiskFile::apply_flags(u32 flags) {
  if ((flags & o_directory) && type() != s_ifdir) return Errno::enotdir;
  if (flags & o_path) return {};
  if (type() == s_iflnk) return Errno::eloop;
  if (type() == s_ifsock) return Errno::enxio;
  const bool writes = access_ & FILE_WRITE_DATA;
  if (type() == s_ifdir && (writes || (flags & o_creat))) return Errno::eisdir;
  if (is_new_) flags &= ~o_trunc;
  if (!is_new_) REX64_TRY(check_guest_mode((access_ & FILE_READ_DATA ? r_ok : 0) | (writes ? w_ok : 0)));
  appends_ = flags & o_append;
  syncs_ = flags & (o_dsync | o_sync);
  return (flags & o_trunc) && type() == s_ifreg ? truncate(0) : Result<>();
}

Result<std::unique_ptr<File>> DiskFile::reopen(u32 flags) {
  auto file = open_again({access_for(flags)});
  if (!file) return file.failed_with(Errno::eacces) && own_position_ ? Errno::eacces : Errno::eopnotsupp;
  REX64_TRY((*file)->apply_flags(flags & ~o_creat));
  return file.take();
}

std::string DiskFile::first_bytes(std::size_t count) const {
  const auto reader = access_ & FILE_READ_DATA ? Errno::eexist : nt::open({handle(), {}}, {FILE_READ_DATA});
  if (!reader && !(access_ & FILE_READ_DATA)) return {};
  std::string bytes(count, '\0');
  bytes.resize(nt::read(reader ? reader->handle.get() : handle(), bytes, 0).value_or(0));
  return bytes;
}

Result<> DiskFile::check_guest_mode(u32 access) const {
  const auto mode = inodes_->modes.find(inode_->id);
  return mode != inodes_->modes.end() && (access & ~(mode->second >> 6)) ? Errno::eacces : Result<>();
}

Result<> DiskFile::set_mode(u32 mode) {
  if (type() == s_iflnk) return Errno::eopnotsupp;
  const bool is_read_only = !(mode & 0200);
  if (type() == s_ifreg && !nt::set_read_only(handle(), is_read_only)) {
    const auto writer = REX64_TRY(open_again({FILE_WRITE_ATTRIBUTES}));
    REX64_TRY(nt::set_read_only(writer->handle(), is_read_only));
  }
  inodes_->modes[inode_->id] = mode & ~s_ifmt;
  inodes_->has_closed_directory |= type() == s_ifdir && !(mode & 0100);
  return {};
}

Result<> DiskFile::set_times(FileTime accessed, FileTime modified) {
  FILE_BASIC_INFORMATION change{};
  change.LastAccessTime = ticks_to_set(accessed);
  change.LastWriteTime = ticks_to_set(modified);
  REX64_TRY(nt::set(handle(), FileBasicInformation, change));
  if (modified.nanoseconds == utime_omit) return {};
  inodes_->exact_times.erase(inode_->id);
  if (modified.nanoseconds != utime_now && modified.nanoseconds % nanoseconds_per_tick != 0)
    inodes_->exact_times[inode_->id] = modified;
  return {};
}

FileTime DiskFile::exact_time(LARGE_INTEGER modified) const {
  const auto exact = inodes_->exact_times.find(inode_->id);
  const bool still_holds =
      exact != inodes_->exact_times.end() && nt::to_ticks(exact->second).QuadPart == modified.QuadPart;
  return still_holds ? exact->second : nt::to_file_time(modified);
}

u32 DiskFile::permissions(const FILE_BASIC_INFORMATION& basics, u64 size) {
  if (type() == s_iflnk) return 0777;
  if (const auto mode = inodes_->modes.find(inode_->id); mode != inodes_->modes.end()) return mode->second;
  if (type() == s_ifdir) return 0755;
  if (!looks_executable_ && size > 0 && !(basics.FileAttributes & elsewhere_attributes)) {
    const std::string start = first_bytes(4);
    looks_executable_ = start == "\177ELF" || start.starts_with("#!");
  }
  return (basics.FileAttributes & FILE_ATTRIBUTE_READONLY ? 0444 : 0644) | (looks_executable_ == true ? 0111 : 0);
}

Result<FileStatus> DiskFile::status() {
  const auto basics = REX64_TRY(basics_of(handle()));
  const auto sizes = REX64_TRY(nt::query<FILE_STANDARD_INFORMATION>(handle(), FileStandardInformation));
  const u64 size = type() == s_ifreg ? sizes.EndOfFile.QuadPart : link().size();
  const u32 links =
      sizes.NumberOfLinks - std::min<u32>(sizes.NumberOfLinks, sizes.DeletePending ? 0 : inode_->names_set_aside);
  return FileStatus{.id = inode_->id,
                    .mode = type() | permissions(basics, size),
                    .links = links,
                    .user = own_user,
                    .group = own_group,
                    .size = size,
                    .blocks = u64(sizes.AllocationSize.QuadPart) / 512,
                    .accessed = nt::to_file_time(basics.LastAccessTime),
                    .modified = exact_time(basics.LastWriteTime),
                    .changed = nt::to_file_time(basics.ChangeTime.QuadPart ? basics.ChangeTime : basics.LastWriteTime)};
}

std::string DiskFile::path() {
  const auto host_path = path_of(anchor());
  return host_path ? path_to_guest(*host_path).value_or("") : "";
}

Result<std::vector<DirectoryEntry>> DiskFile::list() {
  if (type() != s_ifdir) return Errno::enotdir;
  if (inode_->is_removed_directory) return Errno::enoent;
  auto entries = REX64_TRY(nt::list(handle()));
  for (DirectoryEntry& entry : entries) {
    if (entry.name == "." || entry.name == "..") entry.type = s_ifdir;
    if (entry.type != 0) continue;
    if (const auto file = open_child(name_to_host(entry.name), {})) entry.type = (*file)->type();
  }
  if (entries.empty() || entries[0].name != ".") {  // A drive's root lacks them.
    entries.insert(entries.begin(), {{".", inode_->id.inode, s_ifdir}, {"..", inode_->id.inode, s_ifdir}});
  }
  return entries;
}

Result<u64> DiskFile::position() const {
  if (own_position_) return *own_position_;
  return REX64_TRY(nt::query<FILE_POSITION_INFORMATION>(handle(), FilePositionInformation)).CurrentByteOffset.QuadPart;
}

Result<u64> DiskFile::move_to(u64 offset) {
  if (own_position_) return *(own_position_ = offset);
  REX64_TRY(nt::set(handle(), FilePositionInformation, offset));
  return offset;
}

// Windows has no vectored calls for ordinary files, and one with an offset moves the handle's own.
Result<u64> DiskFile::transfer(Buffers buffers, std::optional<u64> offset, auto move_batch) {
  const std::optional<u64> start = offset ? offset : own_position_;
  if (start && *start + size_of(buffers) > largest_offset) return Errno::einval;
  const u64 old_position = offset ? REX64_TRY(position()) : 0;
  u64 done = 0;
  while (!buffers.empty()) {
    const Buffers batch = take_batch(buffers);
    const Result<u64> size = move_batch(batch, start ? std::optional(*start + done) : std::nullopt);
    if (!size && done == 0) return size;
    done += size.value_or(0);
    if (size.value_or(0) < size_of(batch)) break;
  }
  if (start) REX64_TRY(move_to(offset ? old_position : *start + done));
  return done;
}

Result<u64> DiskFile::read(Buffers buffers, std::optional<u64> offset) {
  return transfer(buffers, offset, [&](Buffers batch, std::optional<u64> at) -> Result<u64> {
    const std::size_t room = size_of(batch);
    const auto bytes = std::make_unique_for_overwrite<char[]>(room);
    return scatter({bytes.get(), REX64_TRY(nt::read(handle(), {bytes.get(), room}, at))}, batch);
  });
}

Result<u64> DiskFile::write(Buffers buffers, std::optional<u64> offset) {
  const u64 size = REX64_TRY(transfer(buffers, offset, [&](Buffers batch, std::optional<u64> at) {
    return nt::write(handle(), gather(batch), appends_ ? nt::end_of_file : at);
  }));
  if (appends_ && !offset) REX64_TRY(seek(0, seek_end));
  if (syncs_) REX64_TRY(sync(true));
  return size;
}

Result<u64> DiskFile::seek(i64 offset, u32 whence) {
  if (whence > seek_hole) return Errno::einval;
  const u64 base = whence == seek_set ? 0 : REX64_TRY(whence == seek_cur ? position() : nt::size_of(handle()));
  if (whence == seek_data || whence == seek_hole) {
    return u64(offset) >= base ? Errno::enxio : move_to(whence == seek_data ? offset : base);
  }
  return base + offset > largest_offset ? Errno::einval : move_to(base + offset);
}

Result<u64> DiskFile::readable_bytes() {
  const u64 here = REX64_TRY(position());
  return std::max(REX64_TRY(nt::size_of(handle())), here) - here;
}

Result<> DiskFile::set_append(bool append) {
  appends_ = append;
  return {};
}

Result<> DiskFile::truncate(u64 size) {
  DWORD unused = 0;
  if (size > REX64_TRY(nt::size_of(handle())) + large_hole) {
    DeviceIoControl(handle(), FSCTL_SET_SPARSE, nullptr, 0, nullptr, 0, &unused, nullptr);
  }
  return WindowsMapping::resize_file(handle(), size, inode_->mappings);
}

Result<> DiskFile::punch_hole(u64 start, u64 end) {
  end = std::min(end, REX64_TRY(nt::size_of(handle())));
  const u64 here = REX64_TRY(position());
  const std::string zeroes(batch_size, '\0');
  while (start < end) start += REX64_TRY(nt::write(handle(), std::string_view(zeroes).substr(0, end - start), start));
  REX64_TRY(move_to(here));
  return {};
}

Result<> DiskFile::allocate(u32 mode, u64 offset, u64 size) {
  constexpr u32 punch_hole_keeping_size = 3;
  if (mode == punch_hole_keeping_size) return punch_hole(offset, offset + size);
  if (mode != 0) return Errno::eopnotsupp;
  const u64 end = std::max(REX64_TRY(nt::size_of(handle())), offset + size);
  return WindowsMapping::resize_file(handle(), end, inode_->mappings);
}

// Windows flushes only through a handle that may write. What cannot be opened so, we have not changed.
Result<> DiskFile::sync(bool /*data_only*/) {
  if (access_ & FILE_WRITE_DATA) return checked(FlushFileBuffers(handle()));
  const auto writer = open_again({FILE_WRITE_DATA});
  return writer ? checked(FlushFileBuffers((*writer)->handle())) : Result<>();
}

Result<std::unique_ptr<Mapping>> DiskFile::map(u64 offset, std::size_t size) {
  return WindowsMapping::make(handle(), offset, size, {inode_, &inode_->mappings});
}

Result<> DiskFile::make_writable(Mapping& mapping) {
  return static_cast<WindowsMapping&>(mapping).make_writable(handle());
}

}  // namespace rex64::host
