// Names the mistake that is most likely behind a fault.
#pragma once

#include "api/process_view.hpp"
#include "rex64/backtrace.hpp"
#include "syscalls/outcome.hpp"

namespace rex64::api {

// Such as "null pointer: ...". Empty when the processor's own cause says all that is known.
std::string diagnose(const sys::Crash& crash, const ProcessView& process);

// Such as "limit+4, in section .rodata" or "the stack". Empty for memory that has no name.
std::string name_of_data(u64 address, const ProcessView& process);

struct AbortDiagnosis {
  std::string_view diagnosis{};           // Empty when the frames have no names that tell.
  std::span<const StackFrame> callers{};  // Of the library function that gave up.
};
AbortDiagnosis diagnose_abort(std::span<const StackFrame> frames);

}  // namespace rex64::api
