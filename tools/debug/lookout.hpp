// Decides which events stop the guest. It is the same for a live run, a replay and a search backwards.
#pragma once

#include <bitset>
#include <map>
#include <set>

#include "rex64/machine.hpp"
#include "signals.hpp"

namespace rex64::debug {

struct Watchpoint {
  enum class Kind { write, read, access };

  Kind kind = Kind::write;
  AddressRange range{};

  bool operator==(const Watchpoint&) const = default;
};

// A process that the debugger is attached to. The others run unseen.
struct Inferior {
  std::map<u64, std::vector<std::string>> breakpoints;  // With conditions, one of which has to hold if there are any.
  std::vector<Watchpoint> watchpoints;
  u64 first_step = 0;  // Before its latest fork or exec, the debugger would have the wrong process or symbols.
};

// Why the guest stopped.
struct Halt {
  // Of several at once, the latest in this list is reported.
  enum class Kind {
    stepped,
    interrupted,
    start_of_history,
    none_running,  // The threads that the debugger let run have ended.
    breakpoint,
    watchpoint,
    signal,
    forked,
    executed,
    exited,
    killed,
  };

  Kind kind = Kind::stepped;
  ThreadId thread{};
  int number = 0;  // The signal, the exit status or the child.
  Watchpoint watchpoint{};
  decltype(SignalEvent::siginfo) siginfo{};
};

// How the debugger wants the guest to go on.
struct Plan {
  int tid = 0;  // The thread that it has in mind.
  bool steps = false;
  AddressRange range{};  // A step goes on while the thread is in here.
  bool is_backwards = false;
  std::set<int> held{};
  std::map<int, int> signals{};  // For each thread.
};

using SignalSet = std::bitset<last_signal + 1>;

class Lookout final : public Observer {
 public:
  Lookout(Machine& machine, const History& history) : machine_(machine), history_(history) {}

  std::map<int, Inferior> inferiors;  // By pid.
  SignalSet unreported_signals;

  void start(const Plan& plan);
  void finish() { is_on_duty_ = false; }
  const std::optional<Halt>& halt() const { return halt_; }

 private:
  void on_step(const Step& step) override;
  void on_breakpoint(const Moment& at) override;
  void on_syscall(const SyscallEvent& call) override;
  void on_task(const TaskEvent& event) override;
  void on_signal(const SignalEvent& event) override;
  void on_system_write(const SystemWrite& write) override;
  void on_present() override;

  Interest interest() const;
  // Null if the debugger has no eyes on the thread.
  const Inferior* inferior_of(const Moment& at) const;
  bool is_stepping(const Moment& at) const { return plan_.steps && at.tid == plan_.tid; }
  // A search backwards passes over the signal or the change of task that it starts from.
  bool is_behind_us(const Moment& at) const { return plan_.is_backwards && at.step == starting_step_; }
  void note_access(const Moment& at, AddressRange range, bool is_write);
  void note_child(const TaskEvent& event);
  void note_end_of_thread(int tid);
  void stop(const Halt& halt);

  Machine& machine_;
  const History& history_;
  Plan plan_;
  u64 starting_step_ = 0;
  bool is_on_duty_ = false;
  Interest interest_;
  std::optional<Halt> halt_;
};

}  // namespace rex64::debug
