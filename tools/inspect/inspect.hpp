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

// Writes to standard output about a machine that is loaded and has not run. Throws Error when a place names nothing.
void inspect(const Machine& machine, const Settings& settings);

}  // namespace rex64::inspect
