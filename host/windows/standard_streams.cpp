// Finds out what each standard handle is.
#include "host/windows/standard_streams.hpp"

#include <fcntl.h>
#include <io.h>

#include "host/windows/disk_file.hpp"

namespace rex64::host {
namespace {

constexpr int input = 0, error = 2;
constexpr DWORD standard_handles[] = {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
constexpr u64 pipe_device = device_number(0, 14), null_device = device_number(1, 3);

// The C library has the process's own handle. Once it lets go, the other end of a pipe notices when the guest does.
void point_at_null(int number) {
  const int null = _open("NUL", _O_RDWR | _O_NOINHERIT);
  _dup2(null, number);
  _close(null);
}

}  // namespace

Result<InheritedFile> StandardStreams::adopt(int number, HANDLE handle, const std::shared_ptr<Inodes>& inodes) {
  if (!handle || handle == INVALID_HANDLE_VALUE) return Errno::ebadf;
  if (DWORD mode = 0; GetConsoleMode(handle, &mode)) return InheritedFile{number, o_rdwr, REX64_TRY(open_console())};

  const u32 flags = number == input ? o_rdonly : o_wronly;
  const DWORD type = GetFileType(handle);
  Handle copy = REX64_TRY(copy_of(handle));
  if (type == FILE_TYPE_DISK)
    return InheritedFile{number, flags, REX64_TRY(DiskFile::inherit(inodes, std::move(copy)))};

  const FileStatus status{.id = {pipe_device, u64(number) + 1},
                          .mode = type == FILE_TYPE_CHAR ? s_ifchr | 0666 : s_ififo | 0600,
                          .user = own_user,
                          .group = own_group,
                          .special_device = type == FILE_TYPE_CHAR ? null_device : 0};
  return InheritedFile{number, flags,
                       number == input ? make_incoming_pipe(std::move(copy), status, poller_)
                                       : courier_.make_pipe(std::move(copy), status)};
}

std::vector<InheritedFile> StandardStreams::inherit(const std::shared_ptr<Inodes>& inodes) {
  std::vector<InheritedFile> files;
  for (int number = input; number <= error; ++number) {
    if (auto file = adopt(number, GetStdHandle(standard_handles[number]), inodes)) files.push_back(file.take());
  }
  for (const InheritedFile& file : files) {
    const HANDLE handle = GetStdHandle(standard_handles[file.number]);
    const bool is_needed = role_ == Role::embedded || handle == GetStdHandle(STD_ERROR_HANDLE);
    if (!is_needed && GetFileType(handle) == FILE_TYPE_PIPE) point_at_null(file.number);
  }
  return files;
}

Result<std::unique_ptr<File>> StandardStreams::open_console() {
  if (!console_) console_ = REX64_TRY(Console::open(poller_));
  return make_console_file(console_);
}

void StandardStreams::restore_console() {
  if (console_) console_->restore();
}

}  // namespace rex64::host
