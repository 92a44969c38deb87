#include "api/history/replica.hpp"

#include <fmt/core.h>

#include <cstring>

#include "rex64/stop.hpp"

namespace rex64::history {
namespace {

// A bug of ours, which must not pass for what the guest did.
void check(bool is_as_recorded, const Place& place) {
  if (is_as_recorded) return;
  throw Error(Error::Kind::other, fmt::format("the replay differs from the record at step {}", place.step));
}

}  // namespace

Replica::Replica(Archive& archive, const sys::Options& options)
    : archive_(archive), processor_(archive.pages().memory(), *this, options.cpu, options.engine) {}

void Replica::restore(const Snapshot& snapshot) {
  listen(nullptr, {});
  state_.emplace(archive_, place_, snapshot);
  place_ = snapshot.place;
  entry_.reset();
}

void Replica::turn_to(const Mark& mark) {
  place_.tid = mark.place.tid;
  place_.has_told_breakpoint = mark.kind == Mark::Kind::breakpoint;
}

void Replica::listen(Observer* observer, const Interest& interest) {
  observer_ = observer;
  emu::Interest wanted = api::processor_interest(interest);
  watched_writes_ = wanted.writes;
  processor_.observe(observer ? this : nullptr, std::move(wanted));
}

void Replica::pause() {
  is_pausing_ = true;
  processor_.interrupt();
}

bool Replica::play(const Goal& goal, const Inspector& inspect) {
  is_pausing_ = false;
  while (place_.position < goal.position && (place_.is_settling || (!is_pausing_ && place_.step < goal.step))) {
    if (!entry_) {
      entry_ = archive_.log().entry_at(place_.position.entry);
      archive_.log().read_payload(*entry_, payload_);
    }
    if (inspect) inspect(*entry_, payload_);
    std::visit([&](const auto& event) { play(event, goal); }, Event(entry_->event));
  }
  return !is_pausing_;
}

void Replica::move_on() {
  place_.position = {entry_->next};
  place_.words_sensed = 0;
  entry_.reset();
}

// Does one part of the run: its whole instructions, or else the attempt at one more that faulted or paused.
void Replica::play(const event::Run& run, const Goal& goal) {
  ThreadState& running = state_->threads().at(run.tid);
  const auto has_attempt = [&] {
    return run.ending == event::Run::Ending::fault || running.cpu.gpr[emu::rcx] != run.rcx;
  };
  place_.tid = run.tid;
  place_.is_settling = false;
  if (const u64 done = place_.position.done; done < run.retired) {
    const bool holds_goal = goal.position.entry == place_.position.entry;
    const u64 budget = std::min((holds_goal ? goal.position.done : run.retired) - done, goal.step - place_.step);
    const emu::Stop stop = execute(running, budget);
    check(stop.retired == budget || stop.is_resting || is_pausing_, place_);
    if (place_.position.done < run.retired || holds_goal || has_attempt()) return;
  } else if (has_attempt()) {
    check(execute(running, 1).retired == 0, place_);
    if (place_.has_told_breakpoint) return;
  }
  check(running.cpu.rip == run.rip && running.cpu.gpr[emu::rcx] == run.rcx, place_);
  place_.is_settling = run.ending != event::Run::Ending::budget;
  move_on();
}

emu::Stop Replica::execute(ThreadState& running, u64 budget) {
  const emu::Stop stop = processor_.run(running.cpu, *state_->space(running.space).memory.space, budget);
  place_.position.done += stop.retired;
  place_.step += stop.retired;
  place_.has_told_breakpoint = is_pausing_ && mark_.kind == Mark::Kind::breakpoint;
  return stop;
}

u64 Replica::next_sensed() {
  u64 word = 0;
  const std::size_t offset = place_.words_sensed++ * sizeof word;
  check(offset < payload_.size(), place_);
  std::memcpy(&word, &payload_[offset], sizeof word);
  return word;
}

void Replica::play(const event::Settled& /*settled*/, const Goal& /*goal*/) {
  place_.is_settling = false;
  move_on();
}

void Replica::play(const event::Written& written, const Goal& /*goal*/) {
  state_->apply(written, payload_);
  const AddressRange range{written.address, written.address + payload_.size()};
  const auto writer = state_->threads().find(written.tid);
  const bool is_told = observer_ && watched_writes_.overlaps({range.start, range.end}) &&
                       writer != state_->threads().end() && writer->second.space == written.space;
  if (is_told) {
    const Moment at{place_.step, writer->second.pid, written.tid, written.instruction_address};
    place_.tid = written.tid;
    place_.is_settling = true;
    tell({place_}, &Observer::on_system_write, {at, range});
  }
  move_on();
}

// An observer that pauses here sees the thread before the signal has had any effect.
void Replica::play(const event::Signal& signal, const Goal& goal) {
  const SignalEvent event{
      signal.at,     signal.signal, signal.is_fault, signal.has_handler, {payload_.begin(), payload_.end()},
      signal.siginfo};
  move_on();
  place_.tid = signal.at.tid;
  tell({place_, Mark::Kind::after}, &Observer::on_signal, event);
  if (!is_pausing_ || goal.position <= place_.position) return;
  place_.is_settling = std::holds_alternative<event::Settled>(archive_.log().entry_at(place_.position.entry).event);
}

void Replica::play(const TaskEvent& event, const Goal& /*goal*/) {
  move_on();
  const i32 working = std::exchange(place_.tid, event.at.tid);
  place_.is_settling = true;
  tell({place_, Mark::Kind::after}, &Observer::on_task, event);
  if (event.kind != TaskEvent::Kind::program_started) place_.tid = working;
}

void Replica::play(const auto& change, const Goal& /*goal*/) {
  state_->apply(change, payload_);
  move_on();
}

template <class Event>
void Replica::tell(const Mark& mark, void (Observer::*hear)(const Event&), const Event& event) {
  if (!observer_) return;
  mark_ = mark;
  is_telling_ = true;
  (observer_->*hear)(event);
  is_telling_ = false;
}

Replica::Mark Replica::mark_in_run(u64 retired, Mark::Kind kind) const {
  Mark mark{place_, kind};
  mark.place.position.done += retired;
  mark.place.step += retired;
  return mark;
}

void Replica::on_instruction(const emu::ObservedInstruction& instruction) {
  const Moment at{place_.step + instruction.number, thread(0).second.pid, place_.tid, instruction.before.rip};
  tell(mark_in_run(instruction.number - 1, Mark::Kind::before), &Observer::on_step, steps_.make(at, instruction));
}

void Replica::on_breakpoint() {
  const Moment at = view(0).at;
  const Mark mark = mark_in_run(at.step - 1 - place_.step, Mark::Kind::breakpoint);
  if (!place_.has_told_breakpoint || mark.place.step != place_.step) tell(mark, &Observer::on_breakpoint, at);
}

Threads::value_type& Replica::thread(i32 tid) {
  Threads& threads = state_->threads();
  if (threads.empty()) throw Error(Error::Kind::other, "no program is running");
  const auto found = threads.find(tid != 0 ? tid : place_.tid);
  return found != threads.end() ? *found : *threads.begin();
}

api::ThreadView Replica::view(i32 tid) {
  const auto& [found_tid, found] = thread(tid);
  const auto progress = processor_.progress();
  const emu::CpuState& cpu = progress ? *progress->cpu : found.cpu;
  const u64 step = place_.step + (progress ? progress->retired + 1 : 0);
  return {{step, found.pid, found_tid, cpu.rip}, cpu, state_->space(found.space).memory};
}

const Image& Replica::image(i32 tid) { return *state_->space(thread(tid).second.space).image; }

}  // namespace rex64::history
