// The extensions on Linux.
#ifdef REX64_LINUX_HOST

#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <numeric>

#include "host/posix/extensions.hpp"
#include "host/posix/file.hpp"

namespace rex64::host::extensions {
namespace {

constexpr std::size_t largest_attribute = 65536;

// The calls for attributes take no directory, so they go through /proc. That link is followed; a name is not.
auto on_attributes(Entry entry, auto on_file, auto on_name, auto... arguments) {
  const std::string base = *path_of(descriptor_of(entry.base));
  if (entry.name.empty()) return on_file(base.c_str(), arguments...);
  return on_name((base + '/' + entry.name).c_str(), arguments...);
}

}  // namespace

Result<int> open_flags(u32 flags) {
  static constexpr ValuePair table[] = {{o_path, O_PATH}, {o_tmpfile, O_TMPFILE}, {o_noatime, O_NOATIME}};
  return int(flags_to_host(table, flags));
}

Result<std::unique_ptr<File>> descend(File& base, const std::string& names) {
  const open_how how{
      .flags = O_PATH | O_DIRECTORY | O_CLOEXEC, .mode = 0, .resolve = RESOLVE_NO_SYMLINKS | RESOLVE_BENEATH};
  const u64 descriptor = REX64_TRY(counted(syscall(SYS_openat2, descriptor_of(base), names.c_str(), &how, sizeof how)));
  return std::make_unique<PosixFile>(int(descriptor));
}

std::optional<std::string> path_of(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

std::vector<int> possible_descriptors() {
  std::vector<int> descriptors;
  if (DIR* const listing = opendir("/proc/self/fd")) {
    while (const dirent* entry = readdir(listing)) {
      if (std::isdigit(entry->d_name[0])) descriptors.push_back(int(std::strtol(entry->d_name, nullptr, 10)));
    }
    closedir(listing);
  } else {
    descriptors.resize(256);
    std::iota(descriptors.begin(), descriptors.end(), 0);
  }
  return descriptors;
}

Result<u64> read_without_waiting(int descriptor, std::span<const iovec> pieces) {
  return counted(preadv2(descriptor, pieces.data(), int(pieces.size()), -1, RWF_NOWAIT));
}

Result<u64> write_without_waiting(int descriptor, std::span<const iovec> pieces) {
  return counted(pwritev2(descriptor, pieces.data(), int(pieces.size()), -1, RWF_NOWAIT));
}

int poll(std::span<pollfd> descriptors, std::chrono::nanoseconds timeout) {
  using namespace std::chrono_literals;
  const timespec time{timeout / 1s, (timeout % 1s).count()};
  return ppoll(descriptors.data(), descriptors.size(), &time, nullptr);
}

Result<> check_access(int directory, const std::string& path, int access, int flags) {
  return checked(faccessat(directory, path.c_str(), access, flags | AT_EACCESS));
}

Result<> allocate(int descriptor, u32 mode, u64 offset, u64 size) {
  return checked(uninterrupted([&] { return fallocate(descriptor, int(mode), off_t(offset), off_t(size)); }));
}

Result<> sync_data(int descriptor) { return checked(fdatasync(descriptor)); }

Result<> rename(Entry from, Entry to, u32 flags) {
  return checked(
      renameat2(descriptor_of(from.base), from.name.c_str(), descriptor_of(to.base), to.name.c_str(), flags));
}

u64 volume_type(int descriptor) {
  struct statfs status{};
  fstatfs(descriptor, &status);
  return u64(status.f_type);
}

Result<std::string> get_attribute(Entry entry, const std::string& name) {
  std::string value(largest_attribute, '\0');
  value.resize(REX64_TRY(counted(on_attributes(entry, getxattr, lgetxattr, name.c_str(), value.data(), value.size()))));
  return value;
}

Result<> set_attribute(Entry entry, const std::string& name, const std::string& value, u32 flags) {
  return checked(on_attributes(entry, setxattr, lsetxattr, name.c_str(), value.data(), value.size(), int(flags)));
}

Result<> remove_attribute(Entry entry, const std::string& name) {
  return checked(on_attributes(entry, removexattr, lremovexattr, name.c_str()));
}

Result<std::string> list_attributes(Entry entry) {
  std::string names(largest_attribute, '\0');
  names.resize(REX64_TRY(counted(on_attributes(entry, listxattr, llistxattr, names.data(), names.size()))));
  return names;
}

}  // namespace rex64::host::extensions

#endif
