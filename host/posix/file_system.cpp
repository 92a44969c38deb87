// Names in the host's directories, through the *at() calls.
#include <fcntl.h>
#include <unistd.h>
#if __has_include(<sys/sysmacros.h>)
#include <sys/sysmacros.h>
#endif

#include <climits>
#include <cstdlib>

#include "host/posix/extensions.hpp"
#include "host/posix/file.hpp"
#include "host/posix/files.hpp"

namespace rex64::host {
namespace {

constexpr int first_private_descriptor = 3;

// An Entry as the *at() calls take it.
struct At {
  int directory;
  std::string path;
  int flags;
};

// A file's own path reaches it whatever it was opened for; without one, only a directory has a name for itself.
At at(Entry entry) {
  const int base = descriptor_of(entry.base);
  if (!entry.name.empty()) return {base, entry.name, AT_SYMLINK_NOFOLLOW};
  return {base, extensions::path_of(base).value_or("."), 0};
}

class PosixFileSystem final : public FileSystem {
 public:
  explicit PosixFileSystem(Role role) : role_(role), creation_mask_(umask(0777)) { umask(creation_mask_); }

  // A stand-in hands its descriptors over, so that the other end of a pipe notices when the guest closes it.
  std::vector<InheritedFile> inherit() override {
    // Every descriptor of ours closes on exec, and so is left out.
    std::vector<int> numbers = extensions::possible_descriptors();
    std::erase_if(numbers, [](int number) { return fcntl(number, F_GETFD) != 0; });
    std::vector<InheritedFile> files;
    for (const int number : numbers) {
      const int copy = new_descriptor([&] { return fcntl(number, F_DUPFD_CLOEXEC, first_private_descriptor); });
      if (copy < 0) continue;
      auto file = PosixFile::shared_with_others(copy);
      const u32 flags = file->open_flags();
      files.push_back({number, flags, std::move(file)});
      if (role_ == Role::embedded || number == STDERR_FILENO) continue;
      if (number < first_private_descriptor) {
        point_at_null(number);
      } else {
        close(number);
      }
    }
    // Our own messages must not land in whichever file would take this number.
    if (role_ == Role::stand_in && fcntl(STDERR_FILENO, F_GETFD) < 0) point_at_null(STDERR_FILENO);
    return files;
  }

  u32 creation_mask() override { return creation_mask_; }

  Result<std::string> real_path(const std::string& path) override {
    char resolved[PATH_MAX];
    if (!realpath(path.c_str(), resolved)) return last_error();
    return resolved;
  }

  Result<std::unique_ptr<File>> open_path(const std::string& path, u32 flags) override {
    return open_at(AT_FDCWD, path, flags);
  }

  Result<std::unique_ptr<File>> open_controlling_terminal() override { return open_path("/dev/tty", o_rdwr); }

  void sync() override { ::sync(); }

  Result<std::unique_ptr<File>> open(Entry entry, u32 flags, u32 mode) override {
    return create(flags & (o_creat | o_tmpfile) ? mode : 0,
                  [&] { return open_at(descriptor_of(entry.base), entry.name, flags | o_nofollow, mode); });
  }

  Result<> make_directory(Entry entry, u32 mode) override {
    return create(mode, [&] { return checked(mkdirat(descriptor_of(entry.base), entry.name.c_str(), mode_t(mode))); });
  }

  Result<> make_node(Entry entry, u32 mode, u64 device) override {
    if ((mode & s_ifmt) == s_ifreg || (mode & s_ifmt) == 0) {  // Only Linux's mknod() makes these.
      REX64_TRY(open(entry, o_creat | o_excl, mode & ~s_ifmt));
      return {};
    }
    return create(mode, [&] {
      const int base = descriptor_of(entry.base);
      if ((mode & s_ifmt) == s_ififo) return checked(mkfifoat(base, entry.name.c_str(), mode_t(mode & ~s_ifmt)));
      return checked(mknodat(base, entry.name.c_str(), mode_t(mode), makedev(major_of(device), minor_of(device))));
    });
  }

  Result<> make_symbolic_link(Entry entry, const std::string& target) override {
    return checked(symlinkat(target.c_str(), descriptor_of(entry.base), entry.name.c_str()));
  }

  Result<> link(Entry existing, Entry entry) override {
    const At from = at(existing);
    const int flags = existing.name.empty() ? AT_SYMLINK_FOLLOW : 0;
    return checked(linkat(from.directory, from.path.c_str(), descriptor_of(entry.base), entry.name.c_str(), flags));
  }

  Result<> rename(Entry from, Entry to, u32 flags) override { return extensions::rename(from, to, flags); }

  Result<> remove(Entry entry, bool is_directory) override {
    const auto result =
        checked(unlinkat(descriptor_of(entry.base), entry.name.c_str(), is_directory ? AT_REMOVEDIR : 0));
    // POSIX has EPERM where Linux has EISDIR.
    const bool is_refused = !is_directory && result.failed_with(Errno::eperm);
    return is_refused && status(entry).value_or(FileStatus{}).type() == s_ifdir ? Errno::eisdir : result;
  }

  Result<std::unique_ptr<File>> descend(File& base, const std::string& names) override {
    return extensions::descend(base, names);
  }

  Result<FileStatus> status(Entry entry) override {
    if (entry.name.empty()) return entry.base.status();
    struct stat found{};
    REX64_TRY(checked(fstatat(descriptor_of(entry.base), entry.name.c_str(), &found, AT_SYMLINK_NOFOLLOW)));
    return to_file_status(found);
  }

  Result<std::string> read_link(Entry entry) override {
    char text[PATH_MAX];
    const u64 size = REX64_TRY(counted(readlinkat(descriptor_of(entry.base), entry.name.c_str(), text, sizeof text)));
    return std::string(text, size);
  }

  Result<> check_access(Entry entry, u32 access) override {
    const At file = at(entry);
    return extensions::check_access(file.directory, file.path, int(access), file.flags);
  }

  Result<> set_mode(Entry entry, u32 mode) override {
    if (entry.name.empty() && fchmod(descriptor_of(entry.base), mode_t(mode)) == 0) return {};
    const At file = at(entry);
    return checked(fchmodat(file.directory, file.path.c_str(), mode_t(mode), file.flags));
  }

  Result<> set_owner(Entry entry, u32 user, u32 group) override {
    if (entry.name.empty() && fchown(descriptor_of(entry.base), user, group) == 0) return {};
    const At file = at(entry);
    return checked(fchownat(file.directory, file.path.c_str(), user, group, file.flags));
  }

  Result<> set_times(Entry entry, const std::array<FileTime, 2>& accessed_and_modified) override {
    timespec times[2] = {};
    for (std::size_t i = 0; i < 2; ++i) {
      const auto [seconds, nanoseconds] = accessed_and_modified[i];
      times[i].tv_sec = seconds;
      times[i].tv_nsec = nanoseconds == utime_now ? UTIME_NOW : nanoseconds == utime_omit ? UTIME_OMIT : nanoseconds;
    }
    if (entry.name.empty() && futimens(descriptor_of(entry.base), times) == 0) return {};
    const At file = at(entry);
    return checked(utimensat(file.directory, file.path.c_str(), times, file.flags));
  }

  Result<std::string> get_attribute(Entry entry, const std::string& name) override {
    return extensions::get_attribute(entry, name);
  }
  Result<> set_attribute(Entry entry, const std::string& name, const std::string& value, u32 flags) override {
    return extensions::set_attribute(entry, name, value, flags);
  }
  Result<> remove_attribute(Entry entry, const std::string& name) override {
    return extensions::remove_attribute(entry, name);
  }
  Result<std::string> list_attributes(Entry entry) override { return extensions::list_attributes(entry); }

 private:
  // The umask is the whole process's, so it is lifted only for a call that it would spoil.
  template <class Call>
  std::invoke_result_t<Call> create(u32 mode, Call call) {
    if (!(mode & creation_mask_)) return call();
    const mode_t mask = umask(0);
    auto result = call();
    umask(mask);
    return result;
  }

  Role role_;
  mode_t creation_mask_;
};

}  // namespace

void point_at_null(int descriptor) {
  const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
  if (null < 0 || null == descriptor) return;
  dup2(null, descriptor);
  close(null);
}

std::unique_ptr<FileSystem> make_file_system(Role role) { return std::make_unique<PosixFileSystem>(role); }

}  // namespace rex64::host
