// Converts socket addresses and options between Linux's and Winsock's.
#pragma once

#include "host/socket.hpp"
#include "host/translation.hpp"
#include "host/windows/system.hpp"

namespace rex64::host {

extern const Translation socket_families, socket_types, message_flags;

struct HostAddress {
  sockaddr_storage storage{};
  int size = sizeof storage;

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
};

Result<HostAddress> address_to_host(const SocketAddress& address);
SocketAddress address_to_guest(const HostAddress& address);
SocketAddress any_address(u32 family);

// Values are laid out as on Linux.
Result<std::string> get_socket_option(SOCKET socket, u32 level, u32 name);
Result<> set_socket_option(SOCKET socket, u32 level, u32 name, std::string value);

inline std::string integer_option(i32 value) { return {reinterpret_cast<const char*>(&value), sizeof value}; }

}  // namespace rex64::host
