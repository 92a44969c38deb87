// What the memory of a crashed process adds to the one line about its fault.
#pragma once

#include "api/modules.hpp"
#include "rex64/stop.hpp"
#include "syscalls/outcome.hpp"

namespace rex64::api {

// Fills in the diagnosis, the backtrace and the mapping, and returns them as lines for a person.
std::vector<std::string> investigate(const sys::Crash& crash, Modules& modules, Fault& fault);
// Empty if the program called raise() and not abort().
std::vector<std::string> investigate_abort(const sys::Crash& crash, Modules& modules);

}  // namespace rex64::api
