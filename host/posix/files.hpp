// Makes the POSIX implementations of the interfaces that a Host gives out.
#pragma once

#include "host/file_system.hpp"
#include "host/host.hpp"
#include "host/poller.hpp"
#include "host/programs.hpp"
#include "host/socket.hpp"

namespace rex64::host {

std::unique_ptr<FileSystem> make_file_system(Role role);
std::unique_ptr<Network> make_network();
std::unique_ptr<Poller> make_poller();
std::unique_ptr<Programs> make_programs();

// Lets go of a standard stream's file, without freeing its number.
void point_at_null(int descriptor);

}  // namespace rex64::host
