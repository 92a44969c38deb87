#include "driver.hpp"

#include <algorithm>

#include "own_code.hpp"

namespace rex64::playground {
namespace {

using Clock = std::chrono::steady_clock;

// Instructions are no measure of time when each of them fills megabytes.
constexpr std::chrono::milliseconds longest_slice{50};
constexpr std::chrono::seconds longest_look_ahead{1};
constexpr u64 look_ahead_steps = 2'000'000;
constexpr u64 look_ahead_slice = 100'000;
constexpr std::size_t stack_remembered = 16 << 10;

}  // namespace

Driver::Driver(Launch launch) : Recording(std::move(launch)) { look_ahead(); }

void Driver::look_ahead() {
  names_.refresh();
  if (const auto mains = names_.find("main"); !mains.empty()) breakpoints = {address_of_main_ = mains[0].start};
  const auto deadline = Clock::now() + longest_look_ahead;
  for (start(Motion::run); state_ == State::running && position() < look_ahead_steps && Clock::now() < deadline;) {
    advance(look_ahead_slice);
    if (state_ != State::paused) continue;
    step_of_main_ = position();
    breakpoints.clear();
    start(Motion::run);
  }
  breakpoints.clear();
  start(Motion::go_to, 0);
  advance(History::no_budget);
}

void Driver::start(Motion motion, u64 target) {
  const bool is_backwards = motion == Motion::back || motion == Motion::run_back;
  if (state_ == State::ended && !is_backwards && motion != Motion::go_to) return;
  if (motion == Motion::back) target = position() - std::min<u64>(position(), 1);
  if (motion == Motion::back || (motion == Motion::run_back && breakpoints.empty())) motion = Motion::go_to;
  target_ = std::clamp(target, history.first_step(), ending_ ? length() : History::no_budget);
  aim(motion);
  state_ = State::running;
}

void Driver::aim(Motion motion) {
  names_.refresh();
  const Registers registers = machine.registers();
  return_.reset();
  if (motion == Motion::out) {
    const std::vector<StackFrame> frames = machine.backtrace().frames;
    if (frames[0].return_slot == 0) throw Error(Error::Kind::other, "nothing has called this code");
    return_ = {trace::read_word(machine, frames[0].return_slot), frames[0].return_slot + word_size};
  } else if (motion == Motion::over) {
    const auto next = trace::instruction_at(machine, registers.rip);
    if (next && next->kind == InstructionKind::call) return_ = {registers.rip + next->length, registers.rsp};
    if (!return_) motion = Motion::step;
  } else if (motion == Motion::line) {
    own_code_ = trace::own_code(names_);
    const auto has_line = [this](AddressRange range) { return names_.line_at(range.start).has_value(); };
    if (std::ranges::none_of(own_code_, has_line)) {
      throw Error(Error::Kind::other, "this program has no source lines: compile it with -g");
    }
    line_ = names_.line_at(registers.rip);
  }
  motion_ = motion;
  start_step_ = history.step();
  has_arrived_ = has_overshot_ = false;
  accesses_.clear();
  journal.renew_patience();
  depart();
}

void Driver::depart() {
  const Registers registers = machine.registers();
  tid_ = machine.now().tid;
  const u64 lowest = std::max(registers.rsp - red_zone, machine.mapping_at(registers.rsp).value_or(Mapping{}).start);
  departure_ = {history.step(), tid_, registers, lowest, std::vector<std::byte>(stack_remembered)};
  departure_->stack.resize(machine.read_memory(lowest, departure_->stack));
}

void Driver::listen() {
  Interest wanted = interest();
  wanted.syscalls = journal.has_patience(history.last_step());
  wanted.every_instruction = motion_ == Motion::step;
  if (motion_ == Motion::line) wanted.code = own_code_;
  if (motion_ != Motion::step && motion_ != Motion::go_to) {
    wanted.breakpoints.assign(breakpoints.begin(), breakpoints.end());
  }
  if (return_) wanted.breakpoints.push_back(return_->address);
  machine.observe(this, wanted);
}

void Driver::advance(u64 instructions, std::chrono::milliseconds elapsed) try {
  if (state_ == State::waiting) machine.control().wait_for(elapsed);
  if (state_ != State::waiting && state_ != State::running) return;
  state_ = State::running;
  end_of_slice_ = Clock::now() + longest_slice;
  listen();
  if (motion_ == Motion::go_to) return approach_target(instructions);
  if (motion_ != Motion::run_back) return run_forward(motion_ == Motion::step ? 1 : instructions);
  if (history.run_back(instructions) != History::Arrival::unfinished) arrive();
} catch (const Error&) {
  ending_ ? show_end() : arrive();
  throw;
}

// The last instruction is a single step, which shows what it changes.
void Driver::approach_target(u64 budget) {
  const bool is_start = target_ <= history.first_step();
  const u64 before = is_start ? history.first_step() : target_ - 1;
  if (before > history.last_step()) {
    history.go_to_present();
    return run_forward(std::min(budget, before - history.step()));
  }
  if (before != history.step() && history.go_to(before, budget) != History::Arrival::arrived) return;
  if (is_start || machine.threads().empty()) {
    departure_.reset();
    return arrive();
  }
  aim(Motion::step);
  listen();
  run_forward(1);
}

void Driver::run_forward(u64 budget) {
  Stop stop = machine.run_for(budget);
  journal.note_gap({history.last_step(), first_pid, tid_}, machine.statistics().syscalls);
  if (stop.has_ended()) {
    ending_ = std::move(stop);
    return show_end();
  }
  if (has_overshot_) history.step_back(tid_);
  if (ending_ && history.step() >= length()) return show_end();
  if (has_arrived_ || (motion_ == Motion::step && history.step() > start_step_)) return arrive();
  if (stop.reason != Stop::Reason::waiting) return;
  state_ = State::waiting;
  journal.renew_patience();
  select(machine.now().tid);
}

bool Driver::is_new_line(u64 address) const {
  const auto line = names_.line_at(address);
  return line && (!line_ || line->number != line_->number || line->path != line_->path);
}

void Driver::on_step(const Step& step) {
  if (motion_ == Motion::step) accesses_.assign(step.accesses.begin(), step.accesses.end());
  if (motion_ != Motion::line || step.at.tid != tid_) return;
  // Code that comes from a library is only heard of when its first instruction has run.
  has_overshot_ = is_new_line(step.at.address);
  has_arrived_ = has_overshot_ || is_new_line(step.next_address);
  if (has_arrived_) machine.pause();
}

void Driver::on_breakpoint(const Moment& at) {
  if (at.step == start_step_ + 1) return;
  const bool has_returned =
      return_ && at.address == return_->address && at.tid == tid_ && machine.registers().rsp >= return_->least_rsp;
  if (!has_returned && !breakpoints.contains(at.address)) return;
  has_arrived_ = true;
  machine.pause();
}

void Driver::on_tick() {
  if (Clock::now() >= end_of_slice_) machine.pause();
}

void Driver::pause() {
  if (state_ == State::running || state_ == State::waiting) arrive();
}

void Driver::arrive() {
  if (machine.threads().empty()) return show_end();
  state_ = State::paused;
  select(machine.now().tid);
}

// No process is left to look at, so the machine goes back to its last moment.
void Driver::show_end() {
  const auto first_thread = [this] {
    const std::vector<Thread> threads = machine.threads();
    const auto found = std::ranges::find(threads, first_pid, &Thread::pid);
    return found == threads.end() ? 0 : found->tid;
  };
  history.go_to(history.last_step());
  if (first_thread() == 0) history.step_back();
  state_ = State::ended;
  departure_.reset();
  accesses_.clear();
  select(faulting_tid != 0 ? faulting_tid : first_thread());
}

void Driver::select(int tid) {
  if (std::ranges::count(machine.threads(), tid, &Thread::tid) != 0) machine.select_thread(tid);
  shown_tid_ = tid;
  place_ = history.step();
  is_place_in_past_ = history.is_in_past();
}

void Driver::return_to_place() {
  if (is_place_in_past_) {
    history.go_to(std::max(place_, history.first_step()));
  } else {
    history.go_to_present();
  }
  select(shown_tid_);
}

}  // namespace rex64::playground
