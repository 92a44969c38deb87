// rex64 debug: runs a program under GDB or LLDB, backwards as well as forwards. See docs/debugging.md.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rex64/options.hpp"

namespace rex64::debug {

struct Settings {
  std::optional<std::uint16_t> port;  // To serve on, with no debugger of our own.
  std::string debugger;               // Empty for the best one that is installed.
  std::vector<std::string> debugger_options;
  std::vector<std::string> commands;  // For the debugger, once it is connected.
  bool is_batch = false;
};

// Returns the exit status: the debugger's if we have started one, or else the guest's. Throws Error if it cannot start.
int debug(const Options& options, const std::vector<std::string>& command, const Settings& settings);

}  // namespace rex64::debug
