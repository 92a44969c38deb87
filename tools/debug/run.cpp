// The machine runs in slices, between which the debugger may interrupt it.
#include "run.hpp"

#include <algorithm>

namespace rex64::debug {
namespace {

using namespace std::chrono_literals;
using Kind = Halt::Kind;

constexpr u64 slice = 5'000'000, stepping_slice = 100'000, slice_of_search = 50'000'000;
constexpr auto longest_sleep = 20ms;

}  // namespace

Run::Run(const Options& options, const Command& command)
    : machine_(load(options, command)), history_(machine_.record()), lookout_(machine_, history_) {
  inferiors()[machine_.now().pid] = {};
}

std::vector<Thread> Run::threads() const {
  std::vector<Thread> threads = machine_.threads();
  std::erase_if(threads, [this](const Thread& thread) { return !lookout_.inferiors.contains(thread.pid); });
  return threads;
}

ThreadId Run::some_thread() const {
  const std::vector<Thread> all = threads();
  if (all.empty()) throw Refusal{Refusal::no_process};
  const auto next = std::ranges::find(all, machine_.now().tid, &Thread::tid);
  const Thread& chosen = next == all.end() ? all.front() : *next;
  return {chosen.pid, chosen.tid};
}

u64 Run::first_step() const {
  u64 first = history_.first_step();
  for (const auto& [pid, inferior] : lookout_.inferiors) first = std::max(first, inferior.first_step);
  return first;
}

void Run::go_to(u64 step) {
  if (step == history_.last_step()) return history_.go_to_present();
  history_.go_to(step);
}

Halt Run::resume(const Plan& plan, const SignalSet& unreported_signals, const IsInterrupted& is_interrupted) {
  lookout_.unreported_signals = unreported_signals;
  Halt halt;
  if (plan.is_backwards && plan.steps) {
    halt = step_backwards(plan);
  } else {
    lookout_.start(plan);
    halt = plan.is_backwards ? go_backwards(is_interrupted) : go_forwards(plan, is_interrupted);
    lookout_.finish();
  }
  if (plan.is_backwards && (halt.kind == Kind::start_of_history || history_.step() < first_step())) {
    if (history_.step() < first_step()) go_to(first_step());
    halt = {Kind::start_of_history, some_thread()};
  }
  follow(halt);
  machine_.control().release_terminal();
  return halt;
}

Halt Run::go_forwards(const Plan& plan, const IsInterrupted& is_interrupted) {
  const u64 start = history_.step();
  bool is_live = false;
  while (true) {
    if (!is_live && !history_.is_in_past()) {
      is_live = true;
      machine_.control().arrange_threads(plan.tid, {plan.held.begin(), plan.held.end()});
      if (history_.step() == start) give_signals(plan.signals);  // Or else the record has said what became of them.
    }
    const Stop stop = advance(plan.steps ? stepping_slice : slice);
    if (lookout_.halt()) return *lookout_.halt();
    if (stop.has_ended()) return {Kind::killed, {inferiors().begin()->first}, sigkill};  // By a limit.
    if (is_interrupted()) return {Kind::interrupted, some_thread()};
    if (stop.reason == Stop::Reason::waiting) machine_.control().wait_for(longest_sleep);
  }
}

Stop Run::advance(u64 instructions) {
  Stop stop = ending_ ? machine_.finish_for(instructions) : machine_.run_for(instructions);
  if (!stop.has_ended() || ending_) return stop;
  ending_ = stop;
  return stop.reason == Stop::Reason::limit ? stop : Stop{};
}

void Run::give_signals(const std::map<int, int>& signals) {
  for (const auto& [tid, signal] : signals) {
    // No shell would continue the guest, and the debugger's stop has done what the signal is for.
    if (signal < sigstop || signal > sigttou) machine_.control().give_signal(tid, signal);
  }
}

Halt Run::go_backwards(const IsInterrupted& is_interrupted) {
  while (history_.step() > first_step()) {
    const History::Arrival arrival = history_.run_back(slice_of_search);
    if (arrival == History::Arrival::arrived) return *lookout_.halt();
    if (arrival == History::Arrival::unfinished && is_interrupted()) return {Kind::interrupted, some_thread()};
    if (arrival == History::Arrival::at_start) break;
  }
  return {Kind::start_of_history};
}

// No observer hears of a step back, so watchpoints are found by their values.
Halt Run::step_backwards(const Plan& plan) {
  machine_.select_thread(plan.tid);
  const ThreadId thread{machine_.now().pid, plan.tid};
  const std::vector<Watchpoint>& watchpoints = inferiors().at(thread.pid).watchpoints;
  const auto value_of = [this](const Watchpoint& watchpoint) {
    return read_memory(watchpoint.range.start, static_cast<std::size_t>(watchpoint.range.end - watchpoint.range.start));
  };
  std::vector<std::string> values(watchpoints.size());
  std::ranges::transform(watchpoints, values.begin(), value_of);

  if (history_.step() <= first_step() || history_.step_back(plan.tid) == History::Arrival::at_start)
    return {Kind::start_of_history};
  machine_.select_thread(plan.tid);
  for (std::size_t i = 0; i < watchpoints.size(); ++i) {
    if (watchpoints[i].kind != Watchpoint::Kind::read && value_of(watchpoints[i]) != values[i])
      return {.kind = Kind::watchpoint, .thread = thread, .watchpoint = watchpoints[i]};
  }
  return {Kind::stepped, thread};
}

// Keeps the inferiors as the debugger will suppose them to be.
void Run::follow(const Halt& halt) {
  const int pid = halt.thread.pid;
  if (halt.kind == Kind::forked) (inferiors()[halt.number] = inferiors()[pid]).first_step = history_.step();
  if (halt.kind == Kind::executed) inferiors()[pid] = {{}, {}, history_.step()};
  if (halt.kind == Kind::exited || halt.kind == Kind::killed) inferiors().erase(pid);
}

void Run::refuse_the_past() const {
  if (!history_.is_in_past()) return;
  throw Error(Error::Kind::other,
              "the past cannot be changed, and calling a function would change it; `monitor goto end` leads to the "
              "present");
}

// To call a function, a debugger moves the thread out of the syscall that it waits in, and later puts it back.
void Run::set_registers(Registers registers) {
  const Registers old = machine_.registers();
  if (registers == old) return;
  refuse_the_past();
  const int tid = machine_.now().tid;
  const auto cancelled = cancelled_calls_.find(tid);
  if (registers.rip != old.rip && machine_.control().cancel_syscall(tid)) {
    cancelled_calls_[tid] = old.rip;
  } else if (registers.rip != old.rip && cancelled != cancelled_calls_.end() && cancelled->second == registers.rip) {
    constexpr u64 syscall_length = 2;
    registers.rip -= syscall_length;
    cancelled_calls_.erase(cancelled);
  }
  machine_.set_registers(registers);
}

std::size_t Run::write_memory(u64 address, std::string_view bytes) {
  if (read_memory(address, bytes.size()) == bytes) return bytes.size();
  refuse_the_past();
  return machine_.write_memory(address, std::as_bytes(std::span(bytes)));
}

std::string Run::read_memory(u64 address, std::size_t size) const {
  std::string bytes(size, '\0');
  bytes.resize(machine_.read_memory(address, std::as_writable_bytes(std::span(bytes))));
  return bytes;
}

void Run::kill() {
  const Moment now = machine_.now();
  inferiors().erase(now.pid);
  if (!history_.is_in_past()) machine_.control().give_signal(now.tid, sigkill);
}

bool Run::run_unattended() {
  if (history_.is_in_past()) history_.go_to_present();
  machine_.observe(nullptr);
  machine_.control().arrange_threads(0, {});
  const Stop stop = advance(slice);
  if (stop.reason == Stop::Reason::waiting) machine_.control().wait_for(longest_sleep);
  return !stop.has_ended();
}

}  // namespace rex64::debug
