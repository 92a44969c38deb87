// Whoever connects controls the guest, so nothing listens longer or more openly than it has to.
#include "debug.hpp"

#include <cstdio>

#include "launch.hpp"
#include "server.hpp"

namespace rex64::debug {
namespace {

int serve_on_port(Server& server, DebuggerLink& link, std::uint16_t port) {
  std::fprintf(stderr, "rex64: waiting for a debugger on 127.0.0.1:%u\n", unsigned{link.listen_on_loopback(port)});
  server.await_debugger();
  link.stop_listening();
  server.serve();
  return server.finish();
}

int serve_own_debugger(Server& server, DebuggerLink& link, Launch launch) {
  std::optional<PrivateFolder> folder(std::in_place);
  launch.folder = folder->path();
  if (!link.listen_at_path(launch.socket_path())) launch.port = link.listen_on_loopback(0);
  link.start_debugger(prepare_debugger(launch));
  while (server.await_debugger()) {
    if (!launch.connects_again()) link.stop_listening();
    if (!launch.is_lldb()) folder.reset();
    server.serve();
    if (!launch.connects_again()) break;
  }
  const int status = link.wait_for_debugger();
  folder.reset();
  server.finish();
  return status;
}

}  // namespace

int debug(const Options& options, const std::vector<std::string>& command, const Settings& settings) {
  DebuggerLink link;
  Server server(link, options, {command, host_environment()}, !settings.port);
  if (settings.port) return serve_on_port(server, link, *settings.port);
  return serve_own_debugger(server, link, plan_launch(options, command, settings));
}

}  // namespace rex64::debug
