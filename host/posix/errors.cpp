// The host's errno values and Linux's.
#include "host/posix/errors.hpp"

namespace rex64::host {

#ifdef REX64_LINUX_HOST

Errno from_host_errno(int number) { return Errno(number); }

#else

Errno from_host_errno(int number) {
  static constexpr std::pair<int, Errno> errors[] = {
      {EPERM, Errno::eperm},
      {ENOENT, Errno::enoent},
      {ESRCH, Errno::esrch},
      {EINTR, Errno::eintr},
      {EIO, Errno::eio},
      {ENXIO, Errno::enxio},
      {E2BIG, Errno::e2big},
      {ENOEXEC, Errno::enoexec},
      {EBADF, Errno::ebadf},
      {ECHILD, Errno::echild},
      {EAGAIN, Errno::eagain},
      {ENOMEM, Errno::enomem},
      {EACCES, Errno::eacces},
      {EFAULT, Errno::efault},
      {ENOTBLK, Errno::enotblk},
      {EBUSY, Errno::ebusy},
      {EEXIST, Errno::eexist},
      {EXDEV, Errno::exdev},
      {ENODEV, Errno::enodev},
      {ENOTDIR, Errno::enotdir},
      {EISDIR, Errno::eisdir},
      {EINVAL, Errno::einval},
      {ENFILE, Errno::enfile},
      {EMFILE, Errno::emfile},
      {ENOTTY, Errno::enotty},
      {ETXTBSY, Errno::etxtbsy},
      {EFBIG, Errno::efbig},
      {ENOSPC, Errno::enospc},
      {ESPIPE, Errno::espipe},
      {EROFS, Errno::erofs},
      {EMLINK, Errno::emlink},
      {EPIPE, Errno::epipe},
      {EDOM, Errno::edom},
      {ERANGE, Errno::erange},
      {EDEADLK, Errno::edeadlk},
      {ENAMETOOLONG, Errno::enametoolong},
      {ENOLCK, Errno::enolck},
      {ENOSYS, Errno::enosys},
      {ENOTEMPTY, Errno::enotempty},
      {ELOOP, Errno::eloop},
      {ENOMSG, Errno::enomsg},
      {EPROTO, Errno::eproto},
      {EBADMSG, Errno::ebadmsg},
      {EOVERFLOW, Errno::eoverflow},
      {EILSEQ, Errno::eilseq},
      {EUSERS, Errno::eusers},
      {ENOTSOCK, Errno::enotsock},
      {EDESTADDRREQ, Errno::edestaddrreq},
      {EMSGSIZE, Errno::emsgsize},
      {EPROTOTYPE, Errno::eprototype},
      {ENOPROTOOPT, Errno::enoprotoopt},
      {EPROTONOSUPPORT, Errno::eprotonosupport},
      {ESOCKTNOSUPPORT, Errno::esocktnosupport},
      {EOPNOTSUPP, Errno::eopnotsupp},
      {EPFNOSUPPORT, Errno::epfnosupport},
      {EAFNOSUPPORT, Errno::eafnosupport},
      {EADDRINUSE, Errno::eaddrinuse},
      {EADDRNOTAVAIL, Errno::eaddrnotavail},
      {ENETDOWN, Errno::enetdown},
      {ENETUNREACH, Errno::enetunreach},
      {ENETRESET, Errno::enetreset},
      {ECONNABORTED, Errno::econnaborted},
      {ECONNRESET, Errno::econnreset},
      {ENOBUFS, Errno::enobufs},
      {EISCONN, Errno::eisconn},
      {ENOTCONN, Errno::enotconn},
      {ESHUTDOWN, Errno::eshutdown},
      {ETOOMANYREFS, Errno::etoomanyrefs},
      {ETIMEDOUT, Errno::etimedout},
      {ECONNREFUSED, Errno::econnrefused},
      {EHOSTDOWN, Errno::ehostdown},
      {EHOSTUNREACH, Errno::ehostunreach},
      {EALREADY, Errno::ealready},
      {EINPROGRESS, Errno::einprogress},
      {ESTALE, Errno::estale},
      {EDQUOT, Errno::edquot},
      {ECANCELED, Errno::ecanceled},
      {EOWNERDEAD, Errno::eownerdead},
      {ENOTRECOVERABLE, Errno::enotrecoverable},
      {ENOTSUP, Errno::eopnotsupp},
  };
  for (const auto& [host, linux_error] : errors) {
    if (host == number) return linux_error;
  }
  return Errno::eio;
}

#endif

}  // namespace rex64::host
