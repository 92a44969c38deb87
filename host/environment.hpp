// The environment variables and the paths that this process was given.
#pragma once

#include <string>
#include <vector>

namespace rex64::host {

// As NAME=VALUE words.
std::vector<std::string> environment();

// How a guest spells a path that the user has written in the host's way, such as C:\work\tool.
std::string guest_path(const std::string& path);

}  // namespace rex64::host
