// What uname, sysinfo and /proc all say of the machine.
#pragma once

#include <string_view>

#include "host/host.hpp"

namespace rex64::sys {

class Kernel;

constexpr std::string_view linux_release = "6.1.0-rex64";

// The host's, within the machine's limit on memory.
host::SystemInfo system_info(Kernel& kernel);

}  // namespace rex64::sys
