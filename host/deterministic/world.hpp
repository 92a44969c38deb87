// What the parts of a deterministic host share.
#pragma once

#include "host/deterministic/aliases.hpp"
#include "host/deterministic/host.hpp"
#include "host/deterministic/waiter.hpp"
#include "host/socket.hpp"

namespace rex64::host::deterministic {

struct World {
  World(Host& host, Settings chosen)
      : outside(host),
        settings(std::move(chosen)),
        clock(settings.busy_time),
        waiter(outside, clock, settings.timeout),
        inodes(clock, outside.starting_state().credentials.user.effective, settings.keeps_file_times),
        aliases(outside.file_system(), inodes) {}

  Host& outside;
  Settings settings;
  VirtualClock clock;
  Waiter waiter;
  Inodes inodes;
  Aliases aliases;
  std::vector<std::string> command;
};

std::unique_ptr<FileSystem> mask_file_system(World& world);
std::unique_ptr<Network> mask_network(World& world);
std::unique_ptr<Socket> mask_socket(World& world, Socket& outside);

}  // namespace rex64::host::deterministic
