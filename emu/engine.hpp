// How code is run.
#pragma once

#include "host/integers.hpp"

namespace rex64::emu {

// It makes no difference that a guest can see, and a host without a native tier always interprets.
enum class Engine : u8 {
  automatic,    // Hot code is compiled to the host's.
  interpreter,  // None is.
  native,       // All is, when it is first used.
};

}  // namespace rex64::emu
