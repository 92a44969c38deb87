// The outside's tree of files, with aliases added and every change dated by the virtual clock.
#include <algorithm>

#include "host/deterministic/file.hpp"
#include "host/deterministic/stream.hpp"
#include "host/paths.hpp"

namespace rex64::host::deterministic {
namespace {

constexpr int standard_streams = 3;
constexpr u32 usual_mask = 022;

// The others hold security labels and the like, which differ from host to host.
bool is_user_attribute(std::string_view name) { return name.starts_with("user."); }

bool is_stream(Entry entry) { return dynamic_cast<Stream*>(&entry.base) != nullptr; }

class MaskedFileSystem final : public FileSystem {
 public:
  explicit MaskedFileSystem(World& world)
      : world_(world), inodes_(world.inodes), outside_(world.outside.file_system()) {
    if (!world.settings.is_confined) working_folder_ = world.aliases.add_working_folder().value_or("");
  }

  std::vector<InheritedFile> inherit() override {
    std::map<int, InheritedFile> kept;
    for (InheritedFile& file : outside_.inherit()) {
      if (file.number < standard_streams || is_named_in_command(file.number)) kept[file.number] = std::move(file);
    }
    for (int number = 0; number < standard_streams; ++number) kept[number].flags = number == 0 ? o_rdonly : o_wronly;
    std::vector<InheritedFile> streams;
    for (auto& [number, inherited] : kept) {
      const u32 access = inherited.flags & o_accmode;
      if (!inherited.file) inherited.file = outside_.open_path("/dev/null", access).value_or(nullptr);
      if (!inherited.file) continue;
      auto stream = std::make_unique<Stream>(world_.waiter, std::move(inherited.file), number, access);
      streams.push_back({number, access, std::move(stream)});
    }
    return streams;
  }

  u32 creation_mask() override { return usual_mask; }

  Result<std::string> real_path(const std::string& path) override {
    return path == "." && !working_folder_.empty() ? working_folder_ : outside_.real_path(path);
  }

  Result<std::unique_ptr<File>> open_path(const std::string& path, u32 flags) override {
    if (is_within(path, "/proc") || is_within(path, "/sys")) return Errno::enoent;
    return mask(REX64_TRY(outside_.open_path(world_.aliases.real_path(path), flags)), path);
  }

  Result<std::unique_ptr<File>> open_controlling_terminal() override { return Errno::enxio; }
  void sync() override { outside_.sync(); }

  Result<std::unique_ptr<File>> open(Entry entry, u32 flags, u32 mode) override {
    const bool is_new = (flags & o_tmpfile) || ((flags & o_creat) && !outside_.status(real(entry)));
    auto file = mask(REX64_TRY(outside_.open(real(entry), flags, host_mode(mode))), entry.name);
    if (is_new) note_creation(entry, REX64_TRY(file->outside().status()), mode);
    if (flags & o_trunc) REX64_TRY(file->modify());
    return file;
  }

  Result<> make_directory(Entry entry, u32 mode) override {
    return create(entry, mode, outside_.make_directory(real(entry), host_mode(mode)));
  }
  Result<> make_node(Entry entry, u32 mode, u64 device) override {
    return create(entry, mode, outside_.make_node(real(entry), host_mode(mode), device));
  }
  Result<> make_symbolic_link(Entry entry, const std::string& target) override {
    return create(entry, 0, outside_.make_symbolic_link(real(entry), world_.aliases.real_path(target)));
  }

  Result<> link(Entry existing, Entry entry) override {
    if (is_stream(existing)) return Errno::exdev;
    REX64_TRY(outside_.link(real(existing), real(entry)));
    note_new_name(entry);
    return {};
  }

  Result<> rename(Entry from, Entry to, u32 flags) override {
    const auto replaced = outside_.status(real(to));
    REX64_TRY(outside_.rename(real(from), real(to), flags));
    if (replaced && !outside_.status(real(from))) note_removal(*replaced);
    note_folder_change(from);
    note_new_name(to);
    return {};
  }

  Result<> remove(Entry entry, bool is_directory) override {
    const auto removed = outside_.status(real(entry));
    REX64_TRY(outside_.remove(real(entry), is_directory));
    if (removed) note_removal(*removed);
    note_folder_change(entry);
    return {};
  }

  Result<std::unique_ptr<File>> descend(File& base, const std::string& names) override {
    return mask(REX64_TRY(outside_.descend(unmask(base), names)), {});
  }

  Result<FileStatus> status(Entry entry) override {
    if (entry.name.empty()) return entry.base.status();
    const FileStatus found = REX64_TRY(outside_.status(real(entry)));
    return inodes_.mask(found, *inodes_.find(found.id), inodes_.shows_real_time(entry.name));
  }

  Result<std::string> read_link(Entry entry) override { return outside_.read_link(real(entry)); }

  Result<> check_access(Entry entry, u32 access) override {
    if (is_stream(entry)) return access & x_ok ? Errno::eacces : Result<>();
    return outside_.check_access(real(entry), access);
  }

  Result<> set_mode(Entry entry, u32 mode) override {
    if (is_stream(entry)) return {};
    REX64_TRY(outside_.set_mode(real(entry), mode));
    REX64_TRY(change(entry))->permissions.reset();
    return {};
  }

  // As for any user but root.
  Result<> set_owner(Entry entry, u32 user, u32 group) override {
    const auto is_kept = [](u32 id) { return id == guest_user || id == ~0U; };
    if (REX64_TRY(status(entry)).user != guest_user || !is_kept(user) || !is_kept(group)) return Errno::eperm;
    if (!is_stream(entry)) REX64_TRY(change(entry));
    return {};
  }

  Result<> set_times(Entry entry, const std::array<FileTime, 2>& times) override {
    if (is_stream(entry)) return {};
    REX64_TRY(outside_.set_times(real(entry), {host_time(times[0]), host_time(times[1])}));
    Inode& inode = *REX64_TRY(change(entry));
    const auto apply = [&](std::optional<FileTime>& time, FileTime wanted) {
      if (wanted.nanoseconds != utime_omit) time = wanted.nanoseconds == utime_now ? inode.changed : wanted;
    };
    apply(inode.accessed, times[0]);
    apply(inode.modified, times[1]);
    return {};
  }

  Result<std::string> get_attribute(Entry entry, const std::string& name) override {
    REX64_TRY(status(entry));
    if (is_stream(entry) || !is_user_attribute(name)) return Errno::enodata;
    auto value = outside_.get_attribute(real(entry), name);
    return value.failed_with(Errno::eopnotsupp) ? Errno::enodata : std::move(value);
  }

  Result<> set_attribute(Entry entry, const std::string& name, const std::string& value, u32 flags) override {
    if (is_stream(entry) || !is_user_attribute(name)) return Errno::eopnotsupp;
    return outside_.set_attribute(real(entry), name, value, flags);
  }

  Result<> remove_attribute(Entry entry, const std::string& name) override {
    if (is_stream(entry) || !is_user_attribute(name)) return Errno::eopnotsupp;
    return outside_.remove_attribute(real(entry), name);
  }

  Result<std::string> list_attributes(Entry entry) override {
    REX64_TRY(status(entry));
    const std::string all = is_stream(entry) ? "" : outside_.list_attributes(real(entry)).value_or("");
    std::vector<std::string_view> names;
    for (std::size_t at = 0; at < all.size(); at += names.back().size() + 1) names.emplace_back(&all[at]);
    std::ranges::sort(names);
    std::string shown;
    for (const std::string_view name : names) {
      if (is_user_attribute(name)) shown.append(name).push_back('\0');
    }
    return shown;
  }

 private:
  // Descriptors that a caller has merely left open would shift the numbers of the guest's own.
  bool is_named_in_command(int number) const {
    const std::string name = "/fd/" + std::to_string(number);
    return std::ranges::any_of(world_.command, [&](const std::string& word) { return word.ends_with(name); });
  }

  Entry real(Entry entry) const {
    File& base = unmask(entry.base);
    File* const aliased = world_.aliases.find(base, entry.name);
    return aliased ? Entry{*aliased, itself_} : Entry{base, entry.name};
  }

  std::unique_ptr<MaskedFile> mask(std::unique_ptr<File> file, std::string_view name) const {
    auto masked = std::make_unique<MaskedFile>(world_, std::move(file));
    masked->shows_real_time = inodes_.shows_real_time(name);
    return masked;
  }

  // The guest cannot see its user's umask, but its files must still be as private as that user wants.
  u32 host_mode(u32 mode) const { return mode & ~outside_.creation_mask(); }

  // A time that the guest has from its clock, or from another file, would be years off on the host.
  FileTime host_time(FileTime time) const {
    const bool is_virtual =
        time.seconds >= Inodes::old_time.seconds && time.seconds <= world_.clock.file_time().seconds;
    return is_virtual && time.nanoseconds != utime_omit ? FileTime{0, utime_now} : time;
  }

  Result<Inode*> change(Entry entry) {
    Inode* const inode = entry.name.empty() ? &static_cast<MaskedFile&>(entry.base).inode()
                                            : inodes_.find(REX64_TRY(outside_.status(real(entry))).id).get();
    inodes_.mark_changed(*inode);
    return inode;
  }

  Result<> create(Entry entry, u32 mode, Result<> made) {
    if (made) note_creation(entry, REX64_TRY(outside_.status(real(entry))), mode);
    return made;
  }

  void note_creation(Entry entry, const FileStatus& made, u32 mode) {
    inodes_.create(made.id)->permissions = mode & ~s_ifmt;
    note_folder_change(entry);
  }

  void note_new_name(Entry entry) {
    std::ignore = change(entry);
    note_folder_change(entry);
  }

  void note_removal(const FileStatus& removed) {
    inodes_.mark_changed(*inodes_.find(removed.id));
    if (removed.links <= 1 || removed.type() == s_ifdir) inodes_.forget(removed.id);
  }

  void note_folder_change(Entry entry) { inodes_.mark_modified(static_cast<MaskedFile&>(entry.base).inode()); }

  const std::string itself_ = ".";
  World& world_;
  Inodes& inodes_;
  FileSystem& outside_;
  std::string working_folder_;
};

}  // namespace

std::unique_ptr<FileSystem> mask_file_system(World& world) { return std::make_unique<MaskedFileSystem>(world); }

}  // namespace rex64::host::deterministic
