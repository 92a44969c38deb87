// A debugger's link, for the hosts that have sockets of their own.
#pragma once

#include "host/debugger.hpp"
#include "host/socket.hpp"

namespace rex64::host {

SocketAddress loopback_address(u16 port);
Result<std::unique_ptr<Link>> make_socket_link(const SocketAddress& address);

}  // namespace rex64::host
