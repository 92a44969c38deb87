// The extensions on hosts other than Linux.
#ifndef REX64_LINUX_HOST

#include <fcntl.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <numeric>

#include "host/posix/extensions.hpp"
#include "host/posix/file.hpp"

namespace rex64::host::extensions {
namespace {

using namespace std::chrono_literals;

int plain_poll(std::span<pollfd> descriptors, std::chrono::nanoseconds timeout) {
  const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(timeout);
  return ::poll(descriptors.data(), nfds_t(descriptors.size()), int(milliseconds.count()));
}

// select() does the waiting, and speaks for the terminals. poll() then tells more exactly about the rest.
int poll_with_terminals(std::span<pollfd> descriptors, std::chrono::nanoseconds timeout) {
  fd_set readable{}, writable{};
  for (const pollfd& request : descriptors) {
    if (request.events & (POLLIN | POLLRDNORM)) FD_SET(request.fd, &readable);
    if (request.events & (POLLOUT | POLLWRNORM)) FD_SET(request.fd, &writable);
  }
  const timespec time{timeout / 1s, (timeout % 1s).count()};
  if (pselect(FD_SETSIZE, &readable, &writable, nullptr, &time, nullptr) < 0) return -1;
  if (plain_poll(descriptors, 0ns) < 0) return -1;
  for (pollfd& request : descriptors) {
    if (!isatty(request.fd)) continue;
    const int holding = (FD_ISSET(request.fd, &readable) ? POLLIN | POLLRDNORM : 0) |
                        (FD_ISSET(request.fd, &writable) ? POLLOUT | POLLWRNORM : 0);
    request.revents = short(request.events & holding);
  }
  return int(std::ranges::count_if(descriptors, &pollfd::revents));
}

// For a file that is known only by its descriptor. Access control lists are left out.
bool mode_allows(const struct stat& file, int access) {
  if (geteuid() == 0) return !(access & X_OK) || (file.st_mode & 0111);
  std::vector<gid_t> groups(std::max(getgroups(0, nullptr), 0));
  groups.resize(std::max(getgroups(int(groups.size()), groups.data()), 0));
  const bool is_member = file.st_gid == getegid() || std::ranges::count(groups, file.st_gid) != 0;
  const int shift = file.st_uid == geteuid() ? 6 : is_member ? 3 : 0;
  return (int(file.st_mode >> shift) & access) == access;
}

}  // namespace

Result<int> open_flags(u32 flags) {
  if (flags & o_tmpfile) return Errno::eopnotsupp;
#ifdef O_SEARCH
  if ((flags & o_path) && (flags & o_directory)) return O_SEARCH;
#endif
  return O_RDONLY;  // Which stands in for O_PATH.
}

Result<std::unique_ptr<File>> descend(File&, const std::string&) { return Errno::enosys; }

std::optional<std::string> path_of(int) { return std::nullopt; }

std::vector<int> possible_descriptors() {
  std::vector<int> descriptors(256);
  std::iota(descriptors.begin(), descriptors.end(), 0);
  return descriptors;
}

Result<u64> read_without_waiting(int, std::span<const iovec>) { return Errno::eopnotsupp; }
Result<u64> write_without_waiting(int, std::span<const iovec>) { return Errno::eopnotsupp; }

// The poll() of macOS does not support devices.
int poll(std::span<pollfd> descriptors, std::chrono::nanoseconds timeout) {
  const bool fits_set = std::ranges::all_of(descriptors, [](const pollfd& request) { return request.fd < FD_SETSIZE; });
  const bool has_terminal = std::ranges::any_of(descriptors, isatty, &pollfd::fd);
  return has_terminal && fits_set ? poll_with_terminals(descriptors, timeout) : plain_poll(descriptors, timeout);
}

// FreeBSD's faccessat() always follows links.
Result<> check_access(int directory, const std::string& path, int access, int flags) {
  struct stat found{};
  if (path == "." && fstat(directory, &found) == 0 && !S_ISDIR(found.st_mode)) {
    return mode_allows(found, access) ? Result<>() : Errno::eacces;
  }
  if (fstatat(directory, path.c_str(), &found, flags) == 0 && S_ISLNK(found.st_mode)) return {};
  return checked(faccessat(directory, path.c_str(), access, AT_EACCESS));
}

Result<> allocate(int, u32, u64, u64) { return Errno::eopnotsupp; }

Result<> sync_data(int descriptor) { return checked(fsync(descriptor)); }

Result<> rename(Entry from, Entry to, u32 flags) {
  if (flags) return Errno::einval;  // As on a Linux file system that lacks them.
  return checked(renameat(descriptor_of(from.base), from.name.c_str(), descriptor_of(to.base), to.name.c_str()));
}

u64 volume_type(int) {
  constexpr u64 fuse = 0x65735546;  // Programs assume the least of it.
  return fuse;
}

Result<std::string> get_attribute(Entry, const std::string&) { return Errno::eopnotsupp; }
Result<> set_attribute(Entry, const std::string&, const std::string&, u32) { return Errno::eopnotsupp; }
Result<> remove_attribute(Entry, const std::string&) { return Errno::eopnotsupp; }
Result<std::string> list_attributes(Entry) { return Errno::eopnotsupp; }

}  // namespace rex64::host::extensions

#endif
