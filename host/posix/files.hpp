// Makes the POSIX implementations of the interfaces for files.
#pragma once

#include "host/file_system.hpp"
#include "host/poller.hpp"
#include "host/socket.hpp"

namespace rex64::host {

std::unique_ptr<FileSystem> make_file_system();
std::unique_ptr<Network> make_network();
std::unique_ptr<Poller> make_poller();

}  // namespace rex64::host
