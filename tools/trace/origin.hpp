// For --explain: follows a bad pointer or divisor back through registers and memory, to where it was made.
#pragma once

#include "format.hpp"

namespace rex64::trace {

// `fault` has killed its process. This takes the observer's place, and leaves the machine in the present.
void write_origin(const SignalEvent& fault, Machine& machine, History& history, Format& format);

}  // namespace rex64::trace
