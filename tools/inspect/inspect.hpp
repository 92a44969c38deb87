// rex64 inspect: shows how a file becomes a process, without running it. See docs/inspect.md.
#pragma once

#include <string>
#include <vector>

#include "rex64/machine.hpp"

namespace rex64::inspect {

inline constexpr const char* part_names[] = {"header",      "segments", "sections", "symbols",
                                             "relocations", "map",      "stack",    "addresses"};

struct Settings {
  std::vector<std::string> parts;   // None means all.
  std::vector<std::string> places;  // To translate.
  bool writes_json = false;
};

// Writes to standard output. Throws Error when the file cannot be shown, or a place names nothing.
void inspect(const std::vector<std::string>& command, const Options& options, const Settings& settings);

}  // namespace rex64::inspect
