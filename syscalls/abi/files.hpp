// Linux's structures and constants for descriptors, paths and files.
#pragma once

#include <array>
#include <cstddef>

#include "host/file.hpp"

namespace rex64::sys::abi {

using namespace host::values;

constexpr i32 at_fdcwd = -100;
constexpr u32 at_symlink_nofollow = 0x100, at_removedir = 0x200, at_eaccess = 0x200, at_symlink_follow = 0x400;
constexpr u32 at_no_automount = 0x800, at_empty_path = 0x1000, at_statx_sync_type = 0x6000;

constexpr u32 fd_cloexec = 1;
constexpr u32 close_range_unshare = 2, close_range_cloexec = 4;

enum class FcntlCommand : u32 {
  dupfd = 0,
  getfd = 1,
  setfd = 2,
  getfl = 3,
  setfl = 4,
  getlk = 5,
  setlk = 6,
  setlkw = 7,
  setown = 8,
  getown = 9,
  setown_ex = 15,
  getown_ex = 16,
  ofd_getlk = 36,
  ofd_setlk = 37,
  ofd_setlkw = 38,
  dupfd_query = 1027,
  dupfd_cloexec = 1030,
  setpipe_sz = 1031,
  getpipe_sz = 1032,
  add_seals = 1033,
  get_seals = 1034,
};

enum class Ioctl : u32 {
  tcgets = 0x5401,
  tcsets = 0x5402,
  tcsetsw = 0x5403,
  tcsetsf = 0x5404,
  tcsbrk = 0x5409,
  tcxonc = 0x540a,
  tcflsh = 0x540b,
  tiocsctty = 0x540e,
  tiocgpgrp = 0x540f,
  tiocspgrp = 0x5410,
  tiocoutq = 0x5411,
  tiocgwinsz = 0x5413,
  tiocswinsz = 0x5414,
  fionread = 0x541b,
  fionbio = 0x5421,
  tiocnotty = 0x5422,
  tiocgetd = 0x5424,
  tcsbrkp = 0x5425,
  tiocgsid = 0x5429,
  tiocgptpeer = 0x5441,
  fionclex = 0x5450,
  fioclex = 0x5451,
  fioasync = 0x5452,
  siocatmark = 0x8905,
  siocgifname = 0x8910,
  siocgifconf = 0x8912,
  siocgifflags = 0x8913,
  siocgifaddr = 0x8915,
  siocgifdstaddr = 0x8917,
  siocgifbrdaddr = 0x8919,
  siocgifnetmask = 0x891b,
  siocgifmtu = 0x8921,
  siocgifhwaddr = 0x8927,
  siocgifindex = 0x8933,
  tcsets2 = 0x402c542b,
  tcsetsw2 = 0x402c542c,
  tcsetsf2 = 0x402c542d,
  tiocsptlck = 0x40045431,
  tiocgptn = 0x80045430,
  tcgets2 = 0x802c542a,
};

constexpr u32 lock_sh = 1, lock_ex = 2, lock_nb = 4, lock_un = 8;
constexpr u32 mfd_cloexec = 1, mfd_allow_sealing = 2, mfd_noexec_seal = 8, mfd_exec = 0x10;
constexpr u32 seal_seal = 1, seal_shrink = 2, seal_grow = 4, seal_write = 8, seal_future_write = 0x10, seal_exec = 0x20;
constexpr u32 falloc_keep_size = 1, falloc_punch_hole = 2;
constexpr u32 rwf_hipri = 1, rwf_dsync = 2, rwf_sync = 4, rwf_nowait = 8, rwf_append = 0x10;
constexpr u32 splice_nonblock = 2, splice_flags = 0xf;

constexpr u64 proc_magic = 0x9fa0, tmpfs_magic = 0x01021994, pipefs_magic = 0x50495045;

constexpr std::size_t name_max = 255;
constexpr u64 pipe_buf = 4096;
constexpr u64 iov_max = 1024;
constexpr u64 largest_transfer = 0x7fff'f000;
constexpr u64 largest_offset = 0x7fff'ffff'ffff'ffff;

struct Iovec {
  u64 base = 0;
  u64 size = 0;
};

struct Stat {
  u64 device = 0;
  u64 inode = 0;
  u64 links = 0;
  u32 mode = 0;
  u32 user = 0;
  u32 group = 0;
  u32 padding = 0;
  u64 special_device = 0;
  u64 size = 0;
  u64 block_size = 0;
  u64 blocks = 0;
  host::FileTime accessed{};
  host::FileTime modified{};
  host::FileTime changed{};
  std::array<u64, 3> unused{};
};
static_assert(sizeof(Stat) == 144);

struct Statx {
  static constexpr u32 basic_fields = 0x7ff;
  static constexpr u32 reserved_field = 0x8000'0000;

  u32 fields = basic_fields;
  u32 block_size = 0;
  u64 attributes = 0;
  u32 links = 0;
  u32 user = 0;
  u32 group = 0;
  u32 mode = 0;
  u64 inode = 0;
  u64 size = 0;
  u64 blocks = 0;
  u64 known_attributes = 0;
  host::FileTime accessed{};
  host::FileTime born{};
  host::FileTime changed{};
  host::FileTime modified{};
  u32 special_major = 0;
  u32 special_minor = 0;
  u32 device_major = 0;
  u32 device_minor = 0;
  std::array<u64, 14> unused{};
};
static_assert(sizeof(Statx) == 256 && offsetof(Statx, accessed) == 64);

struct Statfs {
  static constexpr u64 flags_are_valid = 0x20;

  u64 type = 0;
  u64 block_size = 0;
  u64 blocks = 0;
  u64 free_blocks = 0;
  u64 available_blocks = 0;
  u64 inodes = 0;
  u64 free_inodes = 0;
  u64 id = 0;
  u64 longest_name = 0;
  u64 fragment_size = 0;
  u64 flags = 0;
  std::array<u64, 4> unused{};
};
static_assert(sizeof(Statfs) == 120);

struct Flock {
  i16 type = 0;  // In the order of host::LockKind.
  i16 whence = 0;
  u32 padding = 0;
  i64 start = 0;
  i64 size = 0;
  i32 pid = 0;
  u32 end_padding = 0;
};
static_assert(sizeof(Flock) == 32);

struct FileOwner {
  static constexpr i32 thread = 0, process = 1, group = 2;
  i32 type = thread;
  i32 pid = 0;
};

// How both kinds of directory record begin. The type and the name follow.
struct DirentHeader {
  static constexpr std::size_t packed_size = 18;
  u64 inode = 0;
  u64 next = 0;
  u16 size = 0;
};

}  // namespace rex64::sys::abi
