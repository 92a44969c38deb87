// Puts what the kernel reports into the public types, and into words.
#pragma once

#include "api/modules.hpp"
#include "rex64/options.hpp"
#include "rex64/stop.hpp"
#include "syscalls/outcome.hpp"

namespace rex64::api {

Stop report(const sys::Outcome& outcome, const Options& options, Modules& modules);
Stop report_child(const sys::Crash& crash, const Options& options, Modules& modules);
Error report(const sys::ExecError& failure, std::string_view program, const Options& options);

}  // namespace rex64::api
