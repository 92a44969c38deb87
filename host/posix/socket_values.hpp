// Converts socket addresses and option numbers between Linux's and the host's.
#pragma once

#include <sys/socket.h>

#include "host/socket.hpp"
#include "host/translation.hpp"

namespace rex64::host {

extern const Translation socket_families, socket_types, message_flags;

struct HostAddress {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
};

Result<HostAddress> address_to_host(const SocketAddress& address);
SocketAddress address_to_guest(const HostAddress& address);

struct HostOption {
  int level;
  int name;
};

// Knows only options whose values are plain data, laid out as on Linux: others hold pointers, or descriptors.
Result<HostOption> option_to_host(u32 level, u32 name);

}  // namespace rex64::host
