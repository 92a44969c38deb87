// Windows's error codes and Linux's.
#include "host/windows/system.hpp"

namespace rex64::host {

Errno from_windows_error(DWORD error) {
  static constexpr std::pair<DWORD, Errno> errors[] = {
      {ERROR_FILE_NOT_FOUND, Errno::enoent},
      {ERROR_PATH_NOT_FOUND, Errno::enoent},
      {ERROR_INVALID_DRIVE, Errno::enoent},
      {ERROR_INVALID_NAME, Errno::enoent},
      {ERROR_BAD_PATHNAME, Errno::enoent},
      {ERROR_BAD_NETPATH, Errno::enoent},
      {ERROR_BAD_NET_NAME, Errno::enoent},
      {ERROR_DELETE_PENDING, Errno::enoent},
      {ERROR_TOO_MANY_OPEN_FILES, Errno::emfile},
      {ERROR_ACCESS_DENIED, Errno::eacces},
      {ERROR_CANT_ACCESS_FILE, Errno::eacces},
      {ERROR_PRIVILEGE_NOT_HELD, Errno::eperm},
      {ERROR_INVALID_HANDLE, Errno::ebadf},
      {ERROR_NOT_ENOUGH_MEMORY, Errno::enomem},
      {ERROR_OUTOFMEMORY, Errno::enomem},
      {ERROR_COMMITMENT_LIMIT, Errno::enomem},
      {ERROR_NO_SYSTEM_RESOURCES, Errno::enomem},
      {ERROR_NOT_SAME_DEVICE, Errno::exdev},
      {ERROR_WRITE_PROTECT, Errno::erofs},
      {ERROR_NOT_READY, Errno::enomedium},
      {ERROR_SHARING_VIOLATION, Errno::ebusy},
      {ERROR_USER_MAPPED_FILE, Errno::ebusy},
      {ERROR_BUSY, Errno::ebusy},
      {ERROR_LOCK_VIOLATION, Errno::eacces},
      {ERROR_DISK_FULL, Errno::enospc},
      {ERROR_HANDLE_DISK_FULL, Errno::enospc},
      {ERROR_FILE_TOO_LARGE, Errno::efbig},
      {ERROR_FILE_EXISTS, Errno::eexist},
      {ERROR_ALREADY_EXISTS, Errno::eexist},
      {ERROR_DIRECTORY, Errno::enotdir},
      {ERROR_DIR_NOT_EMPTY, Errno::enotempty},
      {ERROR_FILENAME_EXCED_RANGE, Errno::enametoolong},
      {ERROR_TOO_MANY_LINKS, Errno::emlink},
      {ERROR_CANT_RESOLVE_FILENAME, Errno::eloop},
      {ERROR_INVALID_PARAMETER, Errno::einval},
      {ERROR_NEGATIVE_SEEK, Errno::einval},
      {ERROR_INVALID_FUNCTION, Errno::eopnotsupp},
      {ERROR_NOT_SUPPORTED, Errno::eopnotsupp},
      {ERROR_BROKEN_PIPE, Errno::epipe},
      {ERROR_NO_DATA, Errno::epipe},
      {ERROR_PIPE_NOT_CONNECTED, Errno::epipe},
      {WSAEWOULDBLOCK, Errno::eagain},
      {WSAESHUTDOWN, Errno::epipe},
      {WSAEACCES, Errno::eacces},
      {WSAEFAULT, Errno::efault},
      {WSAEINVAL, Errno::einval},
      {WSAEMFILE, Errno::emfile},
      {WSAEINPROGRESS, Errno::einprogress},
      {WSAEALREADY, Errno::ealready},
      {WSAENOTSOCK, Errno::enotsock},
      {WSAEDESTADDRREQ, Errno::edestaddrreq},
      {WSAEMSGSIZE, Errno::emsgsize},
      {WSAEPROTOTYPE, Errno::eprototype},
      {WSAENOPROTOOPT, Errno::enoprotoopt},
      {WSAEPROTONOSUPPORT, Errno::eprotonosupport},
      {WSAESOCKTNOSUPPORT, Errno::esocktnosupport},
      {WSAEOPNOTSUPP, Errno::eopnotsupp},
      {WSAEPFNOSUPPORT, Errno::epfnosupport},
      {WSAEAFNOSUPPORT, Errno::eafnosupport},
      {WSAEADDRINUSE, Errno::eaddrinuse},
      {WSAEADDRNOTAVAIL, Errno::eaddrnotavail},
      {WSAENETDOWN, Errno::enetdown},
      {WSAENETUNREACH, Errno::enetunreach},
      {WSAENETRESET, Errno::enetreset},
      {WSAECONNABORTED, Errno::econnaborted},
      {WSAECONNRESET, Errno::econnreset},
      {WSAENOBUFS, Errno::enobufs},
      {WSAEISCONN, Errno::eisconn},
      {WSAENOTCONN, Errno::enotconn},
      {WSAETIMEDOUT, Errno::etimedout},
      {WSAECONNREFUSED, Errno::econnrefused},
      {WSAEHOSTDOWN, Errno::ehostdown},
      {WSAEHOSTUNREACH, Errno::ehostunreach},
  };
  for (const auto& [host, linux_error] : errors) {
    if (host == error) return linux_error;
  }
  return Errno::eio;
}

Result<> checked_status(NTSTATUS status) {
  // As error codes, both of these are "access denied".
  constexpr auto delete_pending = NTSTATUS(0xc0000056), file_is_a_directory = NTSTATUS(0xc00000ba);
  if (NT_SUCCESS(status)) return {};
  if (status == delete_pending) return Errno::enoent;
  if (status == file_is_a_directory) return Errno::eisdir;
  return from_windows_error(RtlNtStatusToDosError(status));
}

}  // namespace rex64::host
