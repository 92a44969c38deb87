// Unix sockets for hosts that lack them. They live in this process, so they join the guests of one machine only.
#pragma once

#include "host/file_system.hpp"
#include "host/host.hpp"
#include "host/socket.hpp"

namespace rex64::host {

// It has the family af_unix alone. A socket that is bound to a path leaves a node in `file_system`.
std::unique_ptr<Network> make_local_network(FileSystem& file_system, const Credentials& owner);

}  // namespace rex64::host
