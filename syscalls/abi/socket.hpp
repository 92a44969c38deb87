// Linux's structures for sockets. The constants are in host/socket.hpp.
#pragma once

#include "host/socket.hpp"
#include "syscalls/abi/files.hpp"

namespace rex64::sys::abi {

constexpr u32 sock_type_mask = 0xf;
constexpr u32 msg_cmsg_cloexec = 0x4000'0000;
constexpr u32 scm_rights = 1, scm_credentials = 2;
constexpr u32 netlink_route = 0;

constexpr std::size_t scm_max_fd = 253;
constexpr std::size_t sockaddr_max = 128;
constexpr std::size_t unix_path_max = 108;

struct Msghdr {
  u64 name = 0;
  u32 name_size = 0;
  u32 padding = 0;
  u64 pieces = 0;
  u64 piece_count = 0;
  u64 control = 0;
  u64 control_size = 0;
  u32 flags = 0;
  u32 end_padding = 0;
};
static_assert(sizeof(Msghdr) == 56);

struct Mmsghdr {
  Msghdr header;
  u32 size = 0;
  u32 padding = 0;
};

struct Cmsghdr {
  static constexpr u64 align(u64 size) { return (size + 7) & ~u64{7}; }

  u64 size = 0;  // With this header, without the padding.
  u32 level = 0;
  u32 type = 0;
};

struct Ucred {
  i32 pid = 0;
  u32 user = 0;
  u32 group = 0;
};

// struct ifreq. Each request has its own layout for what follows the name.
struct InterfaceRequest {
  std::array<char, 16> name{};
  u32 index = 0;
  std::array<u32, 5> rest{};
};
static_assert(sizeof(InterfaceRequest) == 40);

// struct ifconf.
struct InterfaceList {
  u32 size = 0;
  u32 padding = 0;
  u64 requests = 0;
};

}  // namespace rex64::sys::abi
