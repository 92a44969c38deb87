// NTFS can do this itself. Elsewhere an open file keeps a name until it is closed, so it is moved out of the way.
#include "host/windows/names.hpp"

#include "host/windows/paths.hpp"
#include "host/windows/text.hpp"

namespace rex64::host {
namespace {

constexpr ACCESS_MASK to_remove = DELETE | FILE_WRITE_ATTRIBUTES;

DiskFile::Opened open_to_remove(const Place& place) {
  REX64_TRY(place.directory.check_guest_mode(w_ok));
  auto file = place.directory.open_child(place.name, {to_remove});
  return file.failed_with(Errno::eacces) ? place.directory.open_child(place.name, {DELETE}) : std::move(file);
}

Result<> check_removal(const DiskFile& file, bool expects_directory) {
  if (file.type() != s_ifdir) return expects_directory ? Errno::enotdir : Result<>();
  if (!expects_directory) return Errno::eisdir;
  const auto listing = REX64_TRY(file.open_again({FILE_LIST_DIRECTORY}));
  return REX64_TRY(listing->list()).size() > 2 ? Errno::enotempty : Result<>();
}

std::wstring spare_name(const DiskFile& file) {
  const Inode& inode = *file.inode();
  return L".rex64-removed-" + std::to_wstring(inode.id.inode) + L'-' + std::to_wstring(inode.names_set_aside);
}

// It must stay on its volume, and should not keep its own directory from being removed.
Result<> set_aside(const DiskFile& file, const DiskFile& directory) {
  const std::wstring name = spare_name(file);
  for (const auto& folder : {temporary_folder(), Result<std::wstring>(root_of(path_of(file.handle()).value_or(L"")))}) {
    if (folder && nt::rename(file.handle(), {nullptr, nt_path(*folder + name)}, nt::Replacing::nothing)) return {};
  }
  return nt::rename(file.handle(), {directory.anchor(), name}, nt::Replacing::nothing);
}

Result<> unlink_on_close(DiskFile& file, const DiskFile& directory) {
  const bool is_in_use = file.inode().use_count() > 1;
  if (is_in_use) {
    REX64_TRY(set_aside(file, directory));
    ++file.inode()->names_set_aside;
  }
  std::ignore = nt::set_read_only(file.handle(), false);
  if (nt::set(file.handle(), FileDispositionInformation, FILE_DISPOSITION_INFORMATION{true})) return {};
  // That is refused for a file that is mapped, but this is not.
  REX64_TRY(file.open_again({.access = DELETE, .options = FILE_DELETE_ON_CLOSE}));
  return {};
}

void note_removal(Inodes& inodes, DiskFile& file, bool was_last_name) {
  file.inode()->is_removed_directory = file.type() == s_ifdir;
  if (was_last_name && file.inode().use_count() == 1) inodes.forget(file.inode()->id);
}

bool has_one_name(const DiskFile& file) {
  const auto sizes = nt::query<FILE_STANDARD_INFORMATION>(file.handle(), FileStandardInformation);
  return sizes && sizes->NumberOfLinks <= 1;
}

Result<> unlink(Inodes& inodes, DiskFile& file, const DiskFile& directory) {
  const bool is_last_name = has_one_name(file);
  if (!nt::unlink(file.handle())) REX64_TRY(unlink_on_close(file, directory));
  note_removal(inodes, file, is_last_name);
  return {};
}

// Whatever fails, neither file is lost.
Result<> replace(Inodes& inodes, const DiskFile& file, const Place& to, DiskFile::Opened old) {
  const nt::Name name{to.directory.anchor(), to.name};
  const bool is_last_name = has_one_name(**old);
  if (nt::rename(file.handle(), name, nt::Replacing::any_file)) {
    note_removal(inodes, **old, is_last_name);
    return {};
  }
  if ((*old)->inode().use_count() == 1) {
    const FileId old_id = (*old)->inode()->id;
    old->reset();
    if (nt::rename(file.handle(), name, nt::Replacing::unused_file)) {
      if (is_last_name) inodes.forget(old_id);
      return {};
    }
  }
  const auto in_the_way = REX64_TRY(open_to_remove(to));
  REX64_TRY(nt::rename(in_the_way->handle(), {name.directory, spare_name(*in_the_way) + L'~'}, nt::Replacing::nothing));
  const Result<> result = nt::rename(file.handle(), name, nt::Replacing::nothing);
  std::ignore = result ? unlink(inodes, *in_the_way, to.directory)
                       : nt::rename(in_the_way->handle(), name, nt::Replacing::nothing);
  return result;
}

bool is_inside(const DiskFile& directory, const DiskFile& ancestor) {
  const auto inner = path_of(directory.anchor()), outer = path_of(ancestor.handle());
  return inner && outer && (*inner + L'\\').starts_with(*outer + L'\\');
}

Result<> move(Inodes& inodes, const DiskFile& file, const Place& from, const Place& to, bool may_replace) {
  if (to.directory.inode()->is_removed_directory) return Errno::enoent;
  REX64_TRY(to.directory.check_guest_mode(w_ok));
  if (file.type() == s_ifdir && is_inside(to.directory, file)) return Errno::einval;

  auto old = to.directory.open_child(to.name, {});
  if (!old && !old.failed_with(Errno::enoent)) return old.error();
  const bool is_same_file = old && (*old)->inode() == file.inode();
  const bool changes_only_case = is_same_file && from.directory.inode() == to.directory.inode() &&
                                 from.name != to.name && are_alike(from.name, to.name);
  if (!old || changes_only_case)
    return nt::rename(file.handle(), {to.directory.anchor(), to.name}, nt::Replacing::nothing);
  if (!may_replace) return Errno::eexist;
  if (is_same_file) return {};
  REX64_TRY(check_removal(**old, file.type() == s_ifdir));
  return replace(inodes, file, to, std::move(old));
}

}  // namespace

Result<> remove_name(Inodes& inodes, const Place& place, bool is_directory) {
  const auto file = REX64_TRY(open_to_remove(place));
  REX64_TRY(check_removal(*file, is_directory));
  return unlink(inodes, *file, place.directory);
}

Result<> move_name(Inodes& inodes, const Place& from, const Place& to, bool may_replace) {
  const auto file = REX64_TRY(open_to_remove(from));
  REX64_TRY(move(inodes, *file, from, to, may_replace));
  if (file->type() != s_ifdir || file->inode().use_count() == 1) return {};
  if (auto moved = nt::open({to.directory.anchor(), to.name}, {.options = FILE_OPEN_REPARSE_POINT})) {
    file->inode()->since_move = std::move(moved->handle);
  }
  return {};
}

}  // namespace rex64::host
