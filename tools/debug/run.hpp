// One run of the program under a debugger: it moves forwards or backwards until something stops it.
#pragma once

#include <functional>

#include "command.hpp"
#include "lookout.hpp"

namespace rex64::debug {

// It is asked every few milliseconds.
using IsInterrupted = std::function<bool()>;

class Run {
 public:
  Run(const Options& options, const Command& command);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  Machine& machine() { return machine_; }
  History& history() { return history_; }
  std::map<int, Inferior>& inferiors() { return lookout_.inferiors; }
  bool has_inferiors() const { return !lookout_.inferiors.empty(); }
  // Those of the inferiors.
  std::vector<Thread> threads() const;
  // The thread that runs next if it is an inferior's, or else the first that is.
  ThreadId some_thread() const;

  Halt resume(const Plan& plan, const SignalSet& unreported_signals, const IsInterrupted& is_interrupted);
  // The steps before this are out of reach.
  u64 first_step() const;
  void go_to(u64 step);

  // These concern the machine's current thread. The first two throw Error in the past.
  void set_registers(Registers registers);
  std::size_t write_memory(u64 address, std::string_view bytes);
  std::string read_memory(u64 address, std::size_t size) const;
  void kill();

  // Lets the processes run for a moment when no inferior is left. False once they have all ended.
  bool run_unattended();
  // How the first process ended, if it has.
  const std::optional<Stop>& ending() const { return ending_; }

 private:
  Halt go_forwards(const Plan& plan, const IsInterrupted& is_interrupted);
  Halt go_backwards(const IsInterrupted& is_interrupted);
  Halt step_backwards(const Plan& plan);
  Stop advance(u64 instructions);
  void give_signals(const std::map<int, int>& signals);
  void follow(const Halt& halt);
  void refuse_the_past() const;

  Machine machine_;
  History& history_;
  Lookout lookout_;
  std::optional<Stop> ending_;
  std::map<int, u64> cancelled_calls_;  // For each thread, the address after the syscall.
};

}  // namespace rex64::debug
