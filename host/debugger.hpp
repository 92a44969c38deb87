// The way to a debugger, which is another program of the host's. No guest has any part in this.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/result.hpp"

namespace rex64::host {

// A listening socket, and one connection to it at a time.
class Link {
 public:
  virtual ~Link() = default;

  virtual u16 port() = 0;
  // Drops the connection, if there is one, and waits for another. False if none came.
  virtual bool accept(std::chrono::milliseconds patience) = 0;
  virtual void stop_listening() = 0;
  // Empty text if nothing came in time, and none at all once the connection has ended.
  virtual std::optional<std::string> receive(std::chrono::milliseconds patience) = 0;
  virtual void send(const std::string& bytes) = 0;
  virtual void hang_up() = 0;
};

// Port 0 is any free one.
Result<std::unique_ptr<Link>> listen_on_loopback(u16 port);
// EAFNOSUPPORT on a host whose programs have no Unix sockets.
Result<std::unique_ptr<Link>> listen_at_path(const std::string& path);

// A debugger that shares our terminal. Ctrl-C is its business, and does not end this process while this object lasts.
class DebuggerProcess {
 public:
  virtual ~DebuggerProcess() = default;

  // As a shell would give it. None while it runs.
  virtual std::optional<int> status() = 0;
  virtual int wait() = 0;

  // The guest and the debugger each keep their own terminal modes. A debugger that would go on reading the keyboard
  // can be held still meanwhile. Not every host does either.
  virtual void give_terminal_to_guest(bool /*holds_debugger*/) {}
  virtual void give_terminal_to_debugger() {}
  // Lets a debugger that is held go on if Ctrl-C has been pressed, so that it can act on that.
  virtual void attend_to_keyboard() {}
};

// These look for `command[0]` in PATH, and pass the words on as they are.
Result<std::unique_ptr<DebuggerProcess>> start_debugger(const std::vector<std::string>& command);
// Runs it with no input and no output, and gives its status.
Result<int> run_quietly(const std::vector<std::string>& command);

// How the host's programs spell an absolute path of an unconfined guest's.
std::string host_path(const std::string& path);

}  // namespace rex64::host
