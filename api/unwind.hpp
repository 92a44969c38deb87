// Walks a thread's stack.
#pragma once

#include "api/process_view.hpp"
#include "rex64/backtrace.hpp"

namespace rex64::api {

// The first frame's address is that of the instruction which is in progress, or about to run.
Backtrace unwind(const ProcessView& process, const Registers& registers);

}  // namespace rex64::api
