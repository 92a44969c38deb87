// What to run, and with which files: all that a shell would arrange for `run`.
#pragma once

#include <string>
#include <vector>

#include "rex64/machine.hpp"

namespace rex64::debug {

struct Redirection {
  int descriptor;
  Control::Opening opening;
  std::string path;  // Empty for a copy of the descriptor `original`.
  int original = 0;
};

struct Command {
  std::vector<std::string> words;
  std::vector<std::string> environment;
  std::vector<Redirection> redirections{};
};

// GDB has split the line and taken its quotes away, so a word that begins as a redirection does is taken for one.
// Throws Error for what only a shell could do.
void set_arguments(Command& command, const std::vector<std::string>& words);

Machine load(const Options& options, const Command& command);

}  // namespace rex64::debug
