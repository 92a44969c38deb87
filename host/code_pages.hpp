// Lets the host run code that was written into Pages.
#pragma once

#include <span>

#include "host/integers.hpp"

namespace rex64::host {

// Each applies to the whole host pages that hold `bytes`, takes the other right away, and gives false if refused.
[[nodiscard]] bool make_writable(std::span<u8> bytes);
[[nodiscard]] bool make_executable(std::span<u8> bytes);

}  // namespace rex64::host
