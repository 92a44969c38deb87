// How a call fails: with one of Linux's errno values, on every host.
#pragma once

#include <string_view>
#include <tl/expected.hpp>
#include <utility>

#include "host/integers.hpp"

namespace rex64 {

// In lower case, because the host's <errno.h> has the usual spellings as macros.
enum class Errno : u16 {
  eperm = 1,
  enoent = 2,
  esrch = 3,
  eintr = 4,
  eio = 5,
  enxio = 6,
  e2big = 7,
  enoexec = 8,
  ebadf = 9,
  echild = 10,
  eagain = 11,
  enomem = 12,
  eacces = 13,
  efault = 14,
  enotblk = 15,
  ebusy = 16,
  eexist = 17,
  exdev = 18,
  enodev = 19,
  enotdir = 20,
  eisdir = 21,
  einval = 22,
  enfile = 23,
  emfile = 24,
  enotty = 25,
  etxtbsy = 26,
  efbig = 27,
  enospc = 28,
  espipe = 29,
  erofs = 30,
  emlink = 31,
  epipe = 32,
  edom = 33,
  erange = 34,
  edeadlk = 35,
  enametoolong = 36,
  enolck = 37,
  enosys = 38,
  enotempty = 39,
  eloop = 40,
  enomsg = 42,
  eidrm = 43,
  enodata = 61,
  eproto = 71,
  ebadmsg = 74,
  eoverflow = 75,
  ebadfd = 77,
  elibbad = 80,
  eilseq = 84,
  eusers = 87,
  enotsock = 88,
  edestaddrreq = 89,
  emsgsize = 90,
  eprototype = 91,
  enoprotoopt = 92,
  eprotonosupport = 93,
  esocktnosupport = 94,
  eopnotsupp = 95,
  epfnosupport = 96,
  eafnosupport = 97,
  eaddrinuse = 98,
  eaddrnotavail = 99,
  enetdown = 100,
  enetunreach = 101,
  enetreset = 102,
  econnaborted = 103,
  econnreset = 104,
  enobufs = 105,
  eisconn = 106,
  enotconn = 107,
  eshutdown = 108,
  etoomanyrefs = 109,
  etimedout = 110,
  econnrefused = 111,
  ehostdown = 112,
  ehostunreach = 113,
  ealready = 114,
  einprogress = 115,
  estale = 116,
  edquot = 122,
  enomedium = 123,
  emediumtype = 124,
  ecanceled = 125,
  eownerdead = 130,
  enotrecoverable = 131,
};

// "No such file or directory", in the words of glibc.
std::string_view describe(Errno error);

// A value or an Errno. Either converts to it, so `return 0;` and `return Errno::einval;` both work.
template <class T = void>
class [[nodiscard]] Result : public tl::expected<T, Errno> {
 public:
  using tl::expected<T, Errno>::expected;
  Result() = default;
  Result(Errno error) : tl::expected<T, Errno>(tl::unexpect, error) {}

  bool failed_with(Errno error) const { return !this->has_value() && this->error() == error; }

  // The value of a result that has one.
  T take() {
    if constexpr (!std::is_void_v<T>) return std::move(**this);
  }
};

}  // namespace rex64

// Gives the value of a Result, or else returns its error from the calling function. Do not nest it.
#define REX64_TRY(...)                \
  __extension__({                     \
    auto tried = (__VA_ARGS__);       \
    if (!tried) return tried.error(); \
    tried.take();                     \
  })
