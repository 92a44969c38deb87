// A page has no files, streams or processes of its own, so every machine there runs in a sandbox.
#include "host/sandbox/host.hpp"

#include <cerrno>
#include <cstdlib>

#include "host/environment.hpp"
#include "host/stream.hpp"

namespace rex64::host {

std::unique_ptr<Host> make_native_host(Role /*role*/) {
  return std::make_unique<sandbox::SandboxHost>(0, nullptr, [] { return 0; });
}

std::vector<std::string> environment() { return {}; }
std::string guest_path(const std::string& path) { return path; }

std::FILE* create_private_stream(const std::string& /*path*/) {
  errno = ENOSYS;
  return nullptr;
}

bool shows_colours(std::FILE* /*stream*/) { return false; }

void die_by_signal(i32 signal) { std::_Exit(128 + signal); }
bool detach(i32 /*status*/, i32 /*signal*/) { return false; }

}  // namespace rex64::host
