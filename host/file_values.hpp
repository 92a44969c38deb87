// Linux's x86-64 values for files, which the host's interfaces use whatever the host.
#pragma once

#include "host/integers.hpp"

// The names are the man pages', in lower case because the host's headers have the usual spellings as macros.
namespace rex64::host::inline values {

constexpr u32 o_rdonly = 0, o_wronly = 1, o_rdwr = 2, o_accmode = 3;
constexpr u32 o_creat = 0100, o_excl = 0200, o_noctty = 0400, o_trunc = 01000, o_append = 02000, o_nonblock = 04000;
constexpr u32 o_dsync = 010000, o_async = 020000, o_direct = 040000, o_largefile = 0100000, o_directory = 0200000;
constexpr u32 o_nofollow = 0400000, o_noatime = 01000000, o_cloexec = 02000000, o_path = 010000000;
constexpr u32 o_sync = 04000000, o_tmpfile = 020000000;  // Without the second bit that libc adds to each.

constexpr u32 s_ifmt = 0170000, s_ifsock = 0140000, s_iflnk = 0120000, s_ifreg = 0100000, s_ifblk = 060000;
constexpr u32 s_ifdir = 040000, s_ifchr = 020000, s_ififo = 010000, s_isuid = 04000, s_isgid = 02000;

constexpr u32 x_ok = 1, w_ok = 2, r_ok = 4;

constexpr u32 seek_set = 0, seek_cur = 1, seek_end = 2, seek_data = 3, seek_hole = 4;

constexpr u32 rename_noreplace = 1, rename_exchange = 2;

constexpr i64 utime_now = (1 << 30) - 1, utime_omit = (1 << 30) - 2;

constexpr u32 pollin = 1, pollpri = 2, pollout = 4, pollerr = 8, pollhup = 0x10, pollnval = 0x20;
constexpr u32 pollrdnorm = 0x40, pollrdband = 0x80, pollwrnorm = 0x100, pollwrband = 0x200, pollrdhup = 0x2000;

constexpr u64 device_number(u32 major, u32 minor) {
  return u64{major & 0xfff} << 8 | u64{major & ~0xfffU} << 32 | (minor & 0xff) | u64{minor & ~0xffU} << 12;
}
constexpr u32 major_of(u64 device) { return u32(device >> 8 & 0xfff) | (u32(device >> 32) & ~0xfffU); }
constexpr u32 minor_of(u64 device) { return u32(device & 0xff) | (u32(device >> 12) & ~0xffU); }

}  // namespace rex64::host::inline values
