// Gives the host's link and debugger process their public form.
#include "rex64/debugger_link.hpp"

#include <fmt/core.h>

#include "host/debugger.hpp"
#include "rex64/stop.hpp"

namespace rex64 {

struct DebuggerLink::Parts {
  std::unique_ptr<host::Link> link;
  std::unique_ptr<host::DebuggerProcess> debugger;
};

DebuggerLink::DebuggerLink() : parts_(std::make_unique<Parts>()) {}
DebuggerLink::~DebuggerLink() { give_terminal_to_debugger(); }

std::uint16_t DebuggerLink::listen_on_loopback(std::uint16_t port) {
  auto link = host::listen_on_loopback(port);
  if (!link) throw Error(Error::Kind::other, fmt::format("cannot listen on port {}: {}", port, describe(link.error())));
  parts_->link = link.take();
  return parts_->link->port();
}

bool DebuggerLink::listen_at_path(const std::string& path) {
  auto link = host::listen_at_path(path);
  if (link) parts_->link = link.take();
  return link.has_value();
}

void DebuggerLink::stop_listening() { parts_->link->stop_listening(); }
bool DebuggerLink::accept(std::chrono::milliseconds patience) { return parts_->link->accept(patience); }

std::optional<std::string> DebuggerLink::receive(std::chrono::milliseconds patience) {
  if (parts_->debugger) parts_->debugger->attend_to_keyboard();
  return parts_->link->receive(patience);
}

void DebuggerLink::send(const std::string& bytes) { parts_->link->send(bytes); }
void DebuggerLink::hang_up() { parts_->link->hang_up(); }

void DebuggerLink::start_debugger(const std::vector<std::string>& command) {
  auto debugger = host::start_debugger(command);
  if (!debugger)
    throw Error(Error::Kind::other, fmt::format("cannot start {}: {}", command[0], describe(debugger.error())));
  parts_->debugger = debugger.take();
}

bool DebuggerLink::has_debugger_ended() { return parts_->debugger && parts_->debugger->status(); }
int DebuggerLink::wait_for_debugger() { return std::exchange(parts_->debugger, nullptr)->wait(); }

void DebuggerLink::give_terminal_to_guest(bool holds_debugger) {
  if (parts_->debugger) parts_->debugger->give_terminal_to_guest(holds_debugger);
}

void DebuggerLink::give_terminal_to_debugger() {
  if (parts_->debugger) parts_->debugger->give_terminal_to_debugger();
}

std::optional<int> run_quietly(const std::vector<std::string>& command) {
  const Result<int> status = host::run_quietly(command);
  return status ? std::optional(*status) : std::nullopt;
}

std::string host_path(const std::string& path) { return host::host_path(path); }

}  // namespace rex64
