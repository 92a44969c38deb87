// The environment variables that this process was given.
#pragma once

#include <string>
#include <vector>

namespace rex64::host {

// As NAME=VALUE words.
std::vector<std::string> environment();

}  // namespace rex64::host
