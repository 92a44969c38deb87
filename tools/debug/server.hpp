// Carries packets between a debugger's connection and a session.
#pragma once

#include <deque>

#include "rex64/debugger_link.hpp"
#include "session.hpp"

namespace rex64::debug {

class Server final : Surroundings {
 public:
  // Loads the program, or throws Error.
  Server(DebuggerLink& link, const Options& options, const Command& command, bool is_own_debugger);

  // Waits for a connection that speaks the protocol. False if our own debugger has ended instead.
  bool await_debugger();
  // Until the connection ends.
  void serve();
  // Runs what the debugger has detached from to its end, and gives the guest's exit status.
  int finish();

 private:
  void before_running(bool is_lldb) override { link_.give_terminal_to_guest(is_lldb); }
  bool is_interrupted() override;
  void complain(const std::string& message) override;

  void take_in(const std::optional<std::string>& bytes);
  void attend_to(const Arrival& arrival);

  DebuggerLink& link_;
  Session session_;
  bool has_served_ = false;

  struct Connection {
    bool is_open = false;
    bool acknowledges = true;
    Unframer unframer{};
    std::deque<Arrival> arrivals{};
    std::string last_reply{};
  } connection_;
};

}  // namespace rex64::debug
