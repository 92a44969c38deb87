// The way to a debugger such as GDB, on any host: a socket on this machine, and perhaps the debugger's own process.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace rex64 {

/// It has one connection at a time, and a process may have only one link.
class DebuggerLink {
 public:
  DebuggerLink();
  ~DebuggerLink();

  /// Listens on 127.0.0.1 and returns the port; 0 asks for any free one. Throws Error if it cannot.
  std::uint16_t listen_on_loopback(std::uint16_t port);
  /// Listens on a Unix socket. False if that cannot be done, as on Windows.
  bool listen_at_path(const std::string& path);
  void stop_listening();
  /// Drops the connection, if there is one, and waits for another. False if none came.
  bool accept(std::chrono::milliseconds patience);
  /// Empty text if nothing came in time, and none at all once the connection has ended.
  std::optional<std::string> receive(std::chrono::milliseconds patience);
  void send(const std::string& bytes);
  void hang_up();

  /// Starts `command[0]`, from PATH, on this terminal. Throws Error if it cannot.
  /// Ctrl-C does not end the caller until wait_for_debugger() has returned.
  void start_debugger(const std::vector<std::string>& command);
  bool has_debugger_ended();
  /// Returns its exit status.
  int wait_for_debugger();
  /// On POSIX hosts the guest and the debugger each keep their own terminal modes, and a debugger that would go on
  /// reading the keyboard can be held still until the terminal is given back or Ctrl-C is pressed.
  void give_terminal_to_guest(bool holds_debugger);
  void give_terminal_to_debugger();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// Runs a program of the host's with no input and no output. Gives its status, or none if it could not be started.
std::optional<int> run_quietly(const std::vector<std::string>& command);

/// How the host's programs spell an absolute path of an unconfined guest's.
std::string host_path(const std::string& path);

}  // namespace rex64
