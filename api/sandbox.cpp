#include "api/sandbox.hpp"

#include <fmt/core.h>

#include "rex64/stop.hpp"

namespace rex64::api {
namespace {

void check(const Result<>& result, std::string_view subject) {
  if (!result) throw Error(Error::Kind::other, fmt::format("{}: {}", subject, describe(result.error())));
}

}  // namespace

std::unique_ptr<host::sandbox::SandboxHost> make_sandbox_host(Sandbox sandbox, std::function<i64()> busy_time) {
  constexpr u32 modes[] = {host::s_ifreg | 0644, host::s_ifreg | 0755, host::s_iflnk | 0777};
  auto host = std::make_unique<host::sandbox::SandboxHost>(sandbox.capacity, std::move(sandbox.on_output),
                                                           std::move(busy_time));
  host::sandbox::MemoryFileSystem& files = host->file_system();
  check(files.set_working_folder(sandbox.working_folder), sandbox.working_folder);
  for (const auto& [path, contents, kind] : sandbox.files) {
    check(files.add(path, modes[static_cast<int>(kind)], contents), path);
  }
  if (sandbox.input) check(files.set_input(*sandbox.input), "standard input");
  return host;
}

}  // namespace rex64::api
