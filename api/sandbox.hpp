// Builds the host that a Sandbox describes.
#pragma once

#include "host/sandbox/host.hpp"
#include "rex64/sandbox.hpp"

namespace rex64::api {

// Throws Error for a file that cannot be made.
std::unique_ptr<host::sandbox::SandboxHost> make_sandbox_host(Sandbox sandbox, std::function<i64()> busy_time);

}  // namespace rex64::api
