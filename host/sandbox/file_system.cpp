#include "host/sandbox/file_system.hpp"

#include "host/deterministic/inodes.hpp"
#include "host/paths.hpp"
#include "host/sandbox/file.hpp"

namespace rex64::host::sandbox {
namespace {

constexpr u32 most_links = 40;
constexpr std::size_t longest_name = 255;

bool is_dots(const std::string& name) { return name == "." || name == ".."; }

// Removes the first name from a path. It is empty when none is left.
std::string take_name(std::string& path) {
  path.erase(0, path.find_first_not_of('/'));
  std::string name = path.substr(0, path.find('/'));
  path.erase(0, name.size());
  return name;
}

Result<Inode*> find(Inode& directory, const std::string& name) {
  if (name.empty()) return &directory;
  if (!directory.is_directory()) return Errno::enotdir;
  REX64_TRY(directory.permit(x_ok));
  if (name == ".") return &directory;
  if (name == ".." && directory.parent) return directory.parent;
  if (name.size() > longest_name) return Errno::enametoolong;
  const auto found = directory.entries.find(name);
  if (found == directory.entries.end()) return Errno::enoent;
  return found->second;
}

// The terminal and sockets have no inode that could be changed.
Result<Inode*> base_of(Entry entry) {
  const auto* const file = dynamic_cast<MemoryFile*>(&entry.base);
  if (!file) return Errno::eperm;
  return &file->inode();
}

Result<Inode*> find(Entry entry) { return find(*REX64_TRY(base_of(entry)), entry.name); }

Result<> check_new_name(Inode& directory, const std::string& name) {
  const Result<Inode*> existing = find(directory, name);
  if (existing) return Errno::eexist;
  if (existing.error() != Errno::enoent || !directory.parent) return existing.error();
  return directory.permit(w_ok);
}

Result<> check_removal(const Inode& inode, bool as_directory) {
  if (inode.is_directory() != as_directory) return as_directory ? Errno::enotdir : Errno::eisdir;
  return inode.entries.empty() ? Result<>() : Errno::enotempty;
}

bool is_within(const Inode* directory, const Inode* ancestor) {
  while (directory != ancestor && directory->parent != directory) directory = directory->parent;
  return directory == ancestor;
}

}  // namespace

MemoryFileSystem::MemoryFileSystem(const deterministic::VirtualClock& clock, u64 capacity, CallersTerminal& terminal)
    : volume_(clock, capacity), terminal_(terminal) {
  std::ignore = add("/tmp", s_ifdir | 01777);
  std::ignore = add("/proc", s_ifdir | 0555);
  std::ignore = add("/dev/shm", s_ifdir | 01777);
  console_.mode = s_ifchr | 0620;
  if (!add("/dev/console", console_.mode)) return;
  FileStatus& console = locate("/dev/console")->inode->status;
  console.special_device = device_number(5, 1);
  console.block_size = 1024;
  console_ = console;
}

Result<> MemoryFileSystem::add(const std::string& path, u32 mode, std::string_view bytes) {
  std::string rest = path.starts_with('/') ? path : join(working_folder_, path);
  for (Inode* at = &volume_.root();;) {
    const std::string name = take_name(rest);
    const bool is_last = rest.find_first_not_of('/') == std::string::npos;
    const Result<Inode*> found = find(*at, name);
    if (is_last && found && (*found)->is_directory() && (mode & s_ifmt) == s_ifdir) return {};
    at = REX64_TRY(is_last ? create(*at, name, mode, bytes) : found ? found : create(*at, name, s_ifdir | 0755));
    if (is_last) return {};
  }
}

Result<> MemoryFileSystem::set_working_folder(const std::string& path) {
  REX64_TRY(add(path, s_ifdir | 0755));
  working_folder_ = REX64_TRY(real_path(path));
  return {};
}

Result<> MemoryFileSystem::set_input(std::string_view bytes) {
  Inode& inode = *REX64_TRY(volume_.make(s_ifreg | 0400));
  input_ = std::make_unique<MemoryFile>(volume_, inode, o_rdonly);
  REX64_TRY(volume_.resize(inode, bytes.size()));
  inode.bytes = bytes;
  return {};
}

std::vector<InheritedFile> MemoryFileSystem::inherit() {
  std::vector<InheritedFile> files;
  for (const int number : {0, 1, 2}) files.push_back({number, o_rdwr, terminal_.open(console_)});
  if (input_) files[0] = {0, o_rdonly, std::move(input_)};
  return files;
}

Result<MemoryFileSystem::Location> MemoryFileSystem::locate(const std::string& path) {
  const Location root{&volume_.root(), "/"};
  Location at = root;
  std::string rest = path.starts_with('/') ? path : join(working_folder_, path);
  for (u32 links = 0;;) {
    const std::string name = take_name(rest);
    if (name.empty()) return at;
    Inode* const found = REX64_TRY(find(*at.inode, name));
    if (found->status.type() != s_iflnk) {
      at = {found, name == "." ? at.path : name == ".." ? parent_of(at.path) : join(at.path, name)};
      continue;
    }
    if (++links > most_links) return Errno::eloop;
    if (found->bytes.starts_with('/')) at = root;
    rest.insert(0, found->bytes);
  }
}

Result<std::string> MemoryFileSystem::real_path(const std::string& path) { return REX64_TRY(locate(path)).path; }

Result<std::unique_ptr<File>> MemoryFileSystem::open_path(const std::string& path, u32 flags) {
  return open(*REX64_TRY(locate(path)).inode, flags);
}

Result<std::unique_ptr<File>> MemoryFileSystem::open(Inode& inode, u32 flags) {
  if (inode.status.type() == s_ifchr && !(flags & (o_path | o_directory))) return terminal_.open(console_);
  return MemoryFile::open(volume_, inode, flags);
}

Result<std::unique_ptr<File>> MemoryFileSystem::open(Entry entry, u32 flags, u32 mode) {
  if (flags & o_tmpfile) return Errno::eopnotsupp;
  const Result<Inode*> found = find(entry);
  if (!(flags & o_creat) || (found && !(flags & o_excl))) return open(*REX64_TRY(found), flags);
  // Whoever makes a file may use it, whatever its mode.
  return std::make_unique<MemoryFile>(volume_, *REX64_TRY(create(entry, s_ifreg | (mode & ~s_ifmt))), flags);
}

Result<Inode*> MemoryFileSystem::create(Inode& directory, const std::string& name, u32 mode, std::string_view bytes) {
  REX64_TRY(check_new_name(directory, name));
  Inode* const inode = REX64_TRY(volume_.make(mode));
  const MemoryFile frees_it_on_failure(volume_, *inode, o_path);
  REX64_TRY(volume_.resize(*inode, bytes.size()));
  inode->bytes = bytes;
  REX64_TRY(volume_.add_name(directory, name, *inode));
  return inode;
}

Result<Inode*> MemoryFileSystem::create(Entry entry, u32 mode, std::string_view bytes) {
  return create(*REX64_TRY(base_of(entry)), entry.name, mode, bytes);
}

Result<> MemoryFileSystem::make_directory(Entry entry, u32 mode) {
  REX64_TRY(create(entry, s_ifdir | (mode & 01777)));
  return {};
}

Result<> MemoryFileSystem::make_node(Entry entry, u32 mode, u64 /*device*/) {
  if ((mode & s_ifmt) == 0) mode |= s_ifreg;
  if ((mode & s_ifmt) != s_ifreg && (mode & s_ifmt) != s_ifsock) return Errno::eperm;
  REX64_TRY(create(entry, mode));
  return {};
}

Result<> MemoryFileSystem::make_symbolic_link(Entry entry, const std::string& target) {
  if (target.empty()) return Errno::enoent;
  REX64_TRY(create(entry, s_iflnk | 0777, target));
  return {};
}

Result<> MemoryFileSystem::link(Entry existing, Entry entry) {
  Inode& inode = *REX64_TRY(find(existing));
  Inode& directory = *REX64_TRY(base_of(entry));
  REX64_TRY(check_new_name(directory, entry.name));
  if (inode.is_directory()) return Errno::eperm;
  if (inode.status.links == 0) return Errno::enoent;
  return volume_.add_name(directory, entry.name, inode);
}

Result<> MemoryFileSystem::rename(Entry from, Entry to, u32 flags) {
  if (flags & ~rename_noreplace) return Errno::einval;
  if (is_dots(from.name) || is_dots(to.name)) return Errno::ebusy;
  Inode& moved = *REX64_TRY(find(from));
  Inode& source = *REX64_TRY(base_of(from));
  Inode& destination = *REX64_TRY(base_of(to));
  const Result<Inode*> replaced = find(to);
  if (!replaced || flags) REX64_TRY(check_new_name(destination, to.name));
  if (is_within(&destination, &moved)) return Errno::einval;
  if (replaced == &moved) return {};
  REX64_TRY(source.permit(w_ok));
  REX64_TRY(destination.permit(w_ok));
  if (replaced) {
    REX64_TRY(check_removal(**replaced, moved.is_directory()));
    volume_.remove_name(destination, to.name);
  }
  const MemoryFile keeps_it_while_nameless(volume_, moved, o_path);
  volume_.remove_name(source, from.name);
  return volume_.add_name(destination, to.name, moved);
}

Result<> MemoryFileSystem::remove(Entry entry, bool is_directory) {
  if (is_dots(entry.name)) return !is_directory ? Errno::eisdir : entry.name == "." ? Errno::einval : Errno::enotempty;
  const Inode& inode = *REX64_TRY(find(entry));
  Inode& directory = *REX64_TRY(base_of(entry));
  REX64_TRY(directory.permit(w_ok));
  REX64_TRY(check_removal(inode, is_directory));
  volume_.remove_name(directory, entry.name);
  return {};
}

Result<FileStatus> MemoryFileSystem::status(Entry entry) {
  return entry.name.empty() ? entry.base.status() : REX64_TRY(find(entry))->status;
}

Result<std::string> MemoryFileSystem::read_link(Entry entry) {
  const Inode& inode = *REX64_TRY(find(entry));
  if (inode.status.type() != s_iflnk) return Errno::einval;
  return inode.bytes;
}

Result<> MemoryFileSystem::check_access(Entry entry, u32 access) {
  return Inode{REX64_TRY(status(entry))}.permit(access);
}

Result<> MemoryFileSystem::set_mode(Entry entry, u32 mode) {
  Inode& inode = *REX64_TRY(find(entry));
  if (inode.status.type() == s_iflnk) return Errno::eopnotsupp;
  inode.status.mode = inode.status.type() | (mode & ~s_ifmt);
  volume_.mark_changed(inode);
  return {};
}

Result<> MemoryFileSystem::set_owner(Entry entry, u32 user, u32 group) {
  Inode& inode = *REX64_TRY(find(entry));
  const auto is_kept = [](u32 id) { return id == deterministic::guest_user || id == ~0U; };
  if (!is_kept(user) || !is_kept(group)) return Errno::eperm;
  volume_.mark_changed(inode);
  return {};
}

Result<> MemoryFileSystem::set_times(Entry entry, const std::array<FileTime, 2>& accessed_and_modified) {
  Inode& inode = *REX64_TRY(find(entry));
  volume_.mark_changed(inode);
  const auto set = [&inode](FileTime& time, FileTime wanted) {
    if (wanted.nanoseconds != utime_omit) time = wanted.nanoseconds == utime_now ? inode.status.changed : wanted;
  };
  set(inode.status.accessed, accessed_and_modified[0]);
  set(inode.status.modified, accessed_and_modified[1]);
  return {};
}

}  // namespace rex64::host::sandbox
