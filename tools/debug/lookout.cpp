// Breakpoints and watchpoints are the machine's own, so guest memory never shows them.
#include "lookout.hpp"

#include <algorithm>

#include "condition.hpp"

namespace rex64::debug {
namespace {

using Kind = Halt::Kind;

ThreadId thread_at(const Moment& at) { return {at.pid, at.tid}; }

}  // namespace

void Lookout::start(const Plan& plan) {
  plan_ = plan;
  starting_step_ = history_.step();
  halt_.reset();
  is_on_duty_ = true;
  interest_ = interest();
  machine_.observe(this, interest_);
}

Interest Lookout::interest() const {
  Interest wanted{.every_instruction = plan_.steps, .syscalls = plan_.steps};
  // A debugger takes a breakpoint out to step past it. Keeping it meanwhile saves decoding all code twice more.
  std::set<u64> breakpoints;
  if (plan_.steps) breakpoints.insert(interest_.breakpoints.begin(), interest_.breakpoints.end());
  for (const auto& [pid, inferior] : inferiors) {
    for (const auto& [address, conditions] : inferior.breakpoints) breakpoints.insert(address);
    for (const auto& [kind, range] : inferior.watchpoints) {
      if (kind != Watchpoint::Kind::read) wanted.writes.push_back(range);
      if (kind != Watchpoint::Kind::write) wanted.reads.push_back(range);
    }
  }
  wanted.breakpoints.assign(breakpoints.begin(), breakpoints.end());
  return wanted;
}

const Inferior* Lookout::inferior_of(const Moment& at) const {
  const auto found = inferiors.find(at.pid);
  // A replay cannot hold threads back.
  return !is_on_duty_ || found == inferiors.end() || plan_.held.contains(at.tid) ? nullptr : &found->second;
}

void Lookout::stop(const Halt& halt) {
  if (plan_.is_backwards || !halt_ || halt.kind > halt_->kind) halt_ = halt;
  machine_.pause();
}

void Lookout::on_step(const Step& step) {
  if (!inferior_of(step.at)) return;
  for (const MemoryAccess& access : step.accesses) {
    note_access(step.at, {access.address, access.address + access.size}, access.is_write);
  }
  const bool awaits_result = step.kind == InstructionKind::syscall && !history_.is_in_past();
  if (is_stepping(step.at) && step.is_complete && !awaits_result && !plan_.range.contains(step.next_address))
    stop({Kind::stepped, thread_at(step.at)});
}

void Lookout::on_syscall(const SyscallEvent& call) {
  if (is_on_duty_ && is_stepping(call.at) && call.phase == SyscallEvent::Phase::returned)
    stop({Kind::stepped, thread_at(call.at)});
}

void Lookout::on_system_write(const SystemWrite& write) {
  if (inferior_of(write.at)) note_access(write.at, write.range, true);
}

void Lookout::note_access(const Moment& at, AddressRange range, bool is_write) {
  const auto blind_kind = is_write ? Watchpoint::Kind::read : Watchpoint::Kind::write;
  for (const Watchpoint& watchpoint : inferior_of(at)->watchpoints) {
    if (watchpoint.kind != blind_kind && watchpoint.range.overlaps(range))
      return stop({.kind = Kind::watchpoint, .thread = thread_at(at), .watchpoint = watchpoint});
  }
}

void Lookout::on_breakpoint(const Moment& at) {
  const Inferior* const inferior = inferior_of(at);
  if (!inferior) return;
  const auto breakpoint = inferior->breakpoints.find(at.address);
  if (breakpoint == inferior->breakpoints.end()) return;
  const auto holds = [this](const std::string& condition) { return may_hold(condition, machine_); };
  if (breakpoint->second.empty() || std::ranges::any_of(breakpoint->second, holds))
    stop({Kind::breakpoint, thread_at(at)});
}

void Lookout::on_signal(const SignalEvent& event) {
  if (!inferior_of(event.at) || is_behind_us(event.at)) return;
  // A step that ended in a handler would puzzle the debugger, unless it had been told.
  if (unreported_signals[event.signal] && !is_stepping(event.at)) return;
  if (!history_.is_in_past()) machine_.control().withhold_signal();
  stop({.kind = Kind::signal, .thread = thread_at(event.at), .number = event.signal, .siginfo = event.siginfo});
}

void Lookout::on_task(const TaskEvent& event) {
  using enum TaskEvent::Kind;
  if (!is_on_duty_ || is_behind_us(event.at)) return;
  if (event.kind == process_started) note_child(event);
  if (!inferiors.contains(event.at.pid)) return;
  const ThreadId thread = thread_at(event.at);
  if (plan_.is_backwards) {
    if (event.kind == process_started || event.kind == program_started) stop({Kind::start_of_history, thread});
    return;
  }
  if (event.kind == program_started) stop({Kind::executed, thread});
  if (event.kind == exited) stop({Kind::exited, thread, event.status});
  if (event.kind == killed) stop({Kind::killed, thread, event.signal});
  if (event.kind == thread_ended) note_end_of_thread(event.at.tid);
}

void Lookout::note_child(const TaskEvent& event) {
  if (plan_.is_backwards || inferiors.contains(event.at.pid)) return;
  for (const Thread& thread : machine_.threads()) {
    if (thread.tid == event.creator && inferiors.contains(thread.pid))
      stop({Kind::forked, {thread.pid, thread.tid}, event.at.pid});
  }
}

void Lookout::note_end_of_thread(int tid) {
  if (tid == plan_.tid && plan_.steps) {
    plan_.steps = false;
    machine_.observe(this, interest_ = interest());
  }
  const auto runs_on = [&](const Thread& thread) {
    return thread.tid != tid && inferiors.contains(thread.pid) && !plan_.held.contains(thread.tid);
  };
  if (!plan_.held.empty() && std::ranges::none_of(machine_.threads(), runs_on)) stop({Kind::none_running});
}

void Lookout::on_present() {
  // The record often ends at a breakpoint, which the machine has told once and will not tell again.
  if (!halt_ && history_.step() != starting_step_ && !machine_.threads().empty()) on_breakpoint(machine_.now());
  machine_.pause();  // Holding threads and giving signals become possible here.
}

}  // namespace rex64::debug
