// Names in Windows's directories.
#include "host/windows/file_system.hpp"

#include <algorithm>

#include "host/windows/fifo.hpp"
#include "host/windows/names.hpp"
#include "host/windows/paths.hpp"
#include "host/windows/text.hpp"

namespace rex64::host {
namespace {

// Null for a pipe, a console or a socket.
DiskFile* on_disk(File& file) {
  const auto* const fifo = dynamic_cast<Fifo*>(&file);
  return fifo ? &fifo->node() : dynamic_cast<DiskFile*>(&file);
}

Result<Place> place_of(Entry entry) {
  DiskFile* const directory = on_disk(entry.base);
  if (!directory || directory->type() != s_ifdir) return Errno::enotdir;
  REX64_TRY(directory->check_guest_mode(x_ok));
  return Place{*directory, name_to_host(entry.name)};
}

bool is_in_guest_root(Entry entry) {
  const DiskFile* const directory = on_disk(entry.base);
  return directory && directory->is_guest_root;
}

std::optional<std::wstring> drive_at(Entry entry) {
  return is_in_guest_root(entry) ? drive_named(entry.name) : std::nullopt;
}

// A name that can be made, removed or moved.
Result<Place> changeable_place(Entry entry, Errno refusal) { return drive_at(entry) ? refusal : place_of(entry); }

// Where a drive has no /tmp of its own, that is a link to the user's folder for temporary files.
std::optional<std::string> stand_in_link(Entry entry) {
  if (entry.name != "tmp" || !is_in_guest_root(entry)) return std::nullopt;
  const auto folder = temporary_folder();
  return folder ? path_to_guest(*folder) : std::nullopt;
}

// Where a drive has no /dev of its own, this holds /dev/shm.
Result<std::wstring> make_device_folder() {
  std::wstring folder = REX64_TRY(temporary_folder()) + L"rex64-dev";
  for (const std::wstring& path : {folder, folder + L"\\shm"}) CreateDirectoryW(path.c_str(), nullptr);
  return folder;
}

class WindowsFileSystem final : public FileSystem {
 public:
  explicit WindowsFileSystem(StandardStreams& streams) : streams_(streams) {}

  std::vector<InheritedFile> inherit() override { return streams_.inherit(inodes_); }
  u32 creation_mask() override { return 022; }
  Result<std::unique_ptr<File>> open_controlling_terminal() override { return streams_.open_console(); }
  void sync() override {}  // Flushing a whole volume takes an administrator.

  Result<std::string> real_path(const std::string& path) override {
    if (path == "/") return path;
    const std::wstring real = REX64_TRY(follow(path));
    auto guest = path_to_guest(real);
    if (!guest) guest = path_to_guest(REX64_TRY(path_to_host(path)));  // A share may have been given a drive letter.
    if (guest == "/") guest = drive_to_guest(real);                    // "/" leads to the other drives too.
    return guest.value_or(narrow(real));
  }

  Result<std::unique_ptr<File>> open_path(const std::string& path, u32 flags) override {
    const std::wstring real = REX64_TRY(path == "/dev" && !follow(path) ? make_device_folder() : follow(path));
    auto file = REX64_TRY(DiskFile::open(inodes_, {nullptr, nt_path(real)}, {DiskFile::access_for(flags)}));
    file->is_guest_root = path == "/";
    REX64_TRY(file->apply_flags(flags));
    return file;
  }

  Result<std::unique_ptr<File>> open(Entry entry, u32 flags, u32 mode) override {
    if (flags & o_tmpfile) return Errno::eopnotsupp;
    const ACCESS_MASK access = DiskFile::access_for(flags);
    const bool must_create = (flags & o_creat) && (flags & o_excl);
    auto found = must_create ? Errno::enoent : find(entry, access);
    if (found.failed_with(Errno::enoent) && (flags & o_creat)) {
      found = create(entry, {access | FILE_WRITE_ATTRIBUTES}, mode);
      if (found.failed_with(Errno::eexist) && !must_create) found = find(entry, access);  // Another process was faster.
    }
    auto file = REX64_TRY(std::move(found));
    REX64_TRY(file->apply_flags(flags));
    if (file->type() == s_ififo && !(flags & o_path)) return Fifo::open(std::move(file), flags);
    return file;
  }

  Result<std::unique_ptr<File>> descend(File& base, const std::string& names) override {
    const std::string first = names.substr(0, names.find('/'));
    if (inodes_->has_closed_directory || drive_at({base, first})) return Errno::enosys;
    Place place = REX64_TRY(place_of({base, names}));
    std::ranges::replace(place.name, L'/', L'\\');
    auto directory = REX64_TRY(place.directory.open_child(place.name, {.refuses_links = true}));
    REX64_TRY(directory->apply_flags(o_path | o_directory));
    return directory;
  }

  Result<> make_directory(Entry entry, u32 mode) override {
    REX64_TRY(create(entry, {.access = FILE_LIST_DIRECTORY, .options = FILE_DIRECTORY_FILE}, mode));
    return {};
  }

  Result<> make_node(Entry entry, u32 mode, u64 /*device*/) override {
    const u32 type = mode & s_ifmt;
    if (type == s_ififo || type == s_ifsock) return make_special(entry, {type}, mode);
    if (type == s_ifchr || type == s_ifblk || type == s_ifdir) return Errno::eperm;
    if (type != 0 && type != s_ifreg) return Errno::einval;
    REX64_TRY(create(entry, {FILE_GENERIC_WRITE}, mode));
    return {};
  }

  Result<> make_symbolic_link(Entry entry, const std::string& target) override {
    return target.empty() ? Errno::enoent : make_special(entry, {s_iflnk, target}, 0777);
  }

  Result<> link(Entry existing, Entry entry) override {
    const auto file = REX64_TRY(find(existing));
    const Place place = REX64_TRY(vacant_place(entry));
    if (file->type() == s_ifdir) return Errno::eperm;
    const auto result = nt::link(file->handle(), {place.directory.anchor(), place.name});
    return result.failed_with(Errno::eopnotsupp) ? Errno::eperm : result;
  }

  Result<> rename(Entry from, Entry to, u32 flags) override {
    if (flags & rename_exchange) return Errno::einval;
    const Place source = REX64_TRY(changeable_place(from, Errno::ebusy));
    return move_name(*inodes_, source, REX64_TRY(changeable_place(to, Errno::ebusy)), !(flags & rename_noreplace));
  }

  Result<> remove(Entry entry, bool is_directory) override {
    return remove_name(*inodes_, REX64_TRY(changeable_place(entry, Errno::ebusy)), is_directory);
  }

  Result<FileStatus> status(Entry entry) override {
    if (entry.name.empty()) return entry.base.status();
    const auto file = find(entry);
    if (file) return (*file)->status();
    const auto link = stand_in_link(entry);
    if (!link) return file.error();
    return FileStatus{.mode = s_iflnk | 0777, .user = own_user, .group = own_group, .size = link->size()};
  }

  Result<std::string> read_link(Entry entry) override {
    const auto file = find(entry);
    if (file) return (*file)->type() == s_iflnk ? Result<std::string>((*file)->link()) : Errno::einval;
    const auto link = stand_in_link(entry);
    return link ? Result<std::string>(*link) : file.error();
  }

  Result<> check_access(Entry entry, u32 access) override {
    const FileStatus found = REX64_TRY(status(entry));
    if (access & ~(found.mode >> 6)) return Errno::eacces;
    if (entry.name.empty() || !(access & (r_ok | w_ok)) || found.type() == s_iflnk) return {};
    const auto trial = find(entry, (access & r_ok ? FILE_READ_DATA : 0) | (access & w_ok ? FILE_WRITE_DATA : 0));
    return trial.failed_with(Errno::eacces) || trial.failed_with(Errno::erofs) ? trial.error() : Result<>();
  }

  Result<> set_mode(Entry entry, u32 mode) override {
    if (!entry.name.empty()) return REX64_TRY(find(entry))->set_mode(mode);
    DiskFile* const file = on_disk(entry.base);
    return file ? file->set_mode(mode) : Errno::eperm;
  }

  Result<> set_owner(Entry entry, u32 user, u32 group) override {
    REX64_TRY(status(entry));
    return (user == own_user || user == ~0U) && (group == own_group || group == ~0U) ? Result<>() : Errno::eperm;
  }

  Result<> set_times(Entry entry, const std::array<FileTime, 2>& accessed_and_modified) override {
    const auto [accessed, modified] = accessed_and_modified;
    // Through the handle that has written, if it may be, or else closing that would set the time again.
    DiskFile* const own = entry.name.empty() ? on_disk(entry.base) : nullptr;
    if (own && own->set_times(accessed, modified)) return {};
    return REX64_TRY(find(entry, FILE_WRITE_ATTRIBUTES))->set_times(accessed, modified);
  }

  Result<std::string> get_attribute(Entry, const std::string&) override { return Errno::eopnotsupp; }
  Result<> set_attribute(Entry, const std::string&, const std::string&, u32) override { return Errno::eopnotsupp; }
  Result<> remove_attribute(Entry, const std::string&) override { return Errno::eopnotsupp; }
  Result<std::string> list_attributes(Entry) override { return Errno::eopnotsupp; }

 private:
  // The full path without Windows's links.
  static Result<std::wstring> follow(const std::string& path) {
    const std::wstring full = REX64_TRY(path_to_host(path));
    return path_of(REX64_TRY(nt::open({nullptr, nt_path(full)}, {})).handle.get()).value_or(full);
  }

  DiskFile::Opened find(Entry entry, ACCESS_MASK access = 0) const {
    if (entry.name.empty()) return on_disk(entry.base) ? on_disk(entry.base)->open_again({access}) : Errno::eperm;
    const Place place = REX64_TRY(place_of(entry));
    if (entry.name == ".") return place.directory.open_again({access});
    if (entry.name == "..") return place.directory.open_parent({access});
    if (const auto drive = drive_at(entry)) return DiskFile::open(inodes_, {nullptr, nt_path(*drive)}, {access});
    return place.directory.open_child(place.name, {access});
  }

  Result<Place> vacant_place(Entry entry) const {
    if (entry.name == "." || entry.name == "..") return Errno::eexist;
    if (stand_in_link(entry)) return Errno::eexist;
    Place place = REX64_TRY(changeable_place(entry, Errno::eexist));
    if (place.directory.inode()->is_removed_directory) return Errno::enoent;
    if (!place.directory.check_guest_mode(w_ok)) return find(entry) ? Errno::eexist : Errno::eacces;
    return place;
  }

  DiskFile::Opened create(Entry entry, nt::Opening opening, u32 mode) {
    const Place place = REX64_TRY(vacant_place(entry));
    opening.disposition = FILE_CREATE;
    auto file = REX64_TRY(place.directory.open_child(place.name, opening));
    REX64_TRY(file->set_mode(mode));
    return file;
  }

  Result<> make_special(Entry entry, const SpecialFile& special, u32 mode) {
    const auto file =
        REX64_TRY(create(entry, {.access = FILE_GENERIC_WRITE, .attributes = FILE_ATTRIBUTE_SYSTEM}, 0600));
    inodes_->modes[file->inode()->id] = mode & ~s_ifmt;
    Result<u64> written = nt::write(file->handle(), contents_for(special), 0);
    if (written && REX64_TRY(find(entry))->type() != special.type)
      written = Errno::eperm;  // The attribute was not kept.
    if (written) return {};
    std::ignore = remove(entry, false);
    return written.error();
  }

  StandardStreams& streams_;
  std::shared_ptr<Inodes> inodes_ = std::make_shared<Inodes>();
};

}  // namespace

std::unique_ptr<FileSystem> make_file_system(StandardStreams& streams) {
  return std::make_unique<WindowsFileSystem>(streams);
}

}  // namespace rex64::host
