// Reads the environment on a POSIX host.
#include "host/environment.hpp"

extern char** environ;

namespace rex64::host {

std::vector<std::string> environment() {
  std::vector<std::string> words;
  for (char** word = environ; word && *word; ++word) words.emplace_back(*word);
  return words;
}

std::string guest_path(const std::string& path) { return path; }

}  // namespace rex64::host
