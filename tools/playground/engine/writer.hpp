// "Who last wrote this?", answered in words.
#pragma once

#include "driver.hpp"

namespace rex64::playground {

struct Story {
  std::string text;
  u64 step = 0;  // Zero if it has none.
};

// The driver must be standing still.
Story tell_last_writer(Driver& driver, AddressRange bytes, Syntax syntax);

}  // namespace rex64::playground
