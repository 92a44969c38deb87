#include "api/history/timeline.hpp"

#include <fmt/core.h>

#include "api/history/last_writer.hpp"
#include "rex64/stop.hpp"

namespace rex64::history {
namespace {

// On its way to a goal a replay leaves snapshots, each this many times nearer to it, so that the next step back is
// cheap.
constexpr u64 approach_ratio = 16;
constexpr u64 nearest_snapshot = 2'000;

constexpr u64 least_memory = 1 << 20;

HistoryLimits checked(HistoryLimits limits) {
  if (limits.memory < least_memory) throw Error(Error::Kind::other, "a history needs at least 1 MiB of memory");
  return limits;
}

}  // namespace

Timeline::Timeline(sys::Kernel& kernel, api::Relay& relay, int& selected_tid, const HistoryLimits& limits)
    : kernel_(kernel),
      relay_(relay),
      selected_tid_(selected_tid),
      archive_(checked(limits)),
      recorder_(kernel, relay, archive_),
      replica_(archive_, kernel.options()) {}

void Timeline::get_ready() {
  if (relay_.subject() || is_telling()) throw Error(Error::Kind::other, "an observer may not move the machine in time");
  if (!is_in_past()) recorder_.settle();
}

// What all moves in time have in common. One that fails ends in the present, which it cannot have harmed.
template <class Action>
auto Timeline::move(Action action) {
  get_ready();
  const auto give_up = [this] {
    search_.reset();
    replica_.clear();
    archive_.clear_focus();
  };
  try {
    auto result = action();
    arrive();
    return result;
  } catch (const std::bad_alloc&) {
    give_up();
    throw Error(Error::Kind::other, "out of memory");
  } catch (const Error&) {
    give_up();
    throw;
  }
}

void Timeline::arrive() {
  selected_tid_ = 0;
  if (is_in_past() && replica_.place().position == archive_.present().position) replica_.clear();
  if (is_in_past()) {
    archive_.set_focus(replica_.place(), replica_.state().resident_bytes());
  } else {
    archive_.clear_focus();
  }
  archive_.trim();
}

void Timeline::go_to_present() {
  move([this] {
    replica_.clear();
    return true;
  });
}

History::Arrival Timeline::go_to(u64 step, u64 budget) {
  get_ready();
  if (step < first_step() || step > last_step()) {
    throw Error(Error::Kind::other,
                fmt::format("step {} is not in the history, which has {} to {}", step, first_step(), last_step()));
  }
  return move([&] { return travel({archive_.present().position, step}, step, budget); });
}

// `last_step` is the goal's step, even if it is given by its position.
History::Arrival Timeline::travel(const Replica::Goal& goal, u64 last_step, u64 budget) {
  const Snapshot* start = archive_.snapshot_before({goal.position.entry, goal.position.done + 1}, goal.step);
  if (!start) start = &archive_.oldest();
  const bool is_on_the_way = is_in_past() && start->place.position <= here().position &&
                             here().position <= goal.position && here().step < goal.step;
  // Restoring a snapshot takes about an instruction's time for each of its bytes, so nearer ones would be of no use.
  const u64 nearest = std::max(nearest_snapshot, start->bytes() / 4);
  if (is_on_the_way) {
    replica_.listen(nullptr, {});
  } else {
    replica_.restore(*start);
  }

  const u64 first = here().step;
  while (last_step > here().step + nearest) {
    const u64 way = last_step - here().step;
    const u64 spent = here().step - first;
    if (spent >= budget) return Arrival::unfinished;
    const u64 stage = std::min(way - std::max(way / approach_ratio, nearest / 2),
                               std::max(Recorder::snapshot_spacing, way / (approach_ratio / 4)));
    replica_.play({goal.position, here().step + std::min(stage, budget - spent)});
    if (stage <= budget - spent || here().step / Recorder::snapshot_spacing != first / Recorder::snapshot_spacing) {
      leave_snapshot();
    }
  }
  replica_.play(goal);
  return Arrival::arrived;
}

void Timeline::travel(const Replica::Mark& mark) {
  travel({mark.place.position}, mark.place.step);
  replica_.turn_to(mark);
}

void Timeline::leave_snapshot() {
  archive_.add(replica_.state().take_snapshot());
  archive_.set_focus(here(), replica_.state().resident_bytes());
  archive_.trim();
}

History::Arrival Timeline::step_back(int tid) {
  return move([&] {
    const auto mark = find_last_instruction(tid);
    if (mark) travel(*mark);
    return mark ? Arrival::arrived : Arrival::at_start;
  });
}

// The log alone tells that, without a replay.
std::optional<Replica::Mark> Timeline::find_last_instruction(int tid) {
  std::optional<Replica::Mark> mark;
  Position end = here().position;
  for (const Snapshot* snapshot = nullptr; !mark && (snapshot = archive_.snapshot_before(end));) {
    for (Position at = snapshot->place.position; at < end;) {
      const Log::Entry entry = archive_.log().entry_at(at.entry);
      if (const auto* const run = std::get_if<event::Run>(&entry.event); run && (tid == 0 || run->tid == tid)) {
        const u64 done = at.entry == end.entry ? end.done : run->retired;
        if (done > at.done) mark = {{{at.entry, done - 1}, run->first_step + done - 1, run->tid}};
      }
      at = {entry.next};
    }
    end = snapshot->place.position;
  }
  return mark;
}

History::Arrival Timeline::run_back(u64 budget) {
  return move([&] {
    // A signal or a task's event since the last instruction is the one that the machine is standing at.
    Position end = here().position;
    search_ = {std::exchange(unfinished_search_, std::nullopt) == end ? std::nullopt : std::optional(here().step)};
    const u64 first = here().step;
    const Snapshot* snapshot = archive_.snapshot_before(end);
    for (; snapshot; snapshot = archive_.snapshot_before(end)) {
      replica_.restore(*snapshot);
      follow_observer();
      replica_.play({end});
      end = snapshot->place.position;
      if (search_->hit || first - snapshot->place.step >= budget) break;
    }
    if (const auto hit = std::exchange(search_, std::nullopt)->hit) {
      travel(*hit);
      return Arrival::arrived;
    }
    replica_.restore(snapshot ? *snapshot : archive_.oldest());
    if (!snapshot || snapshot == &archive_.oldest()) return Arrival::at_start;
    unfinished_search_ = end;
    return Arrival::unfinished;
  });
}

std::optional<Writer> Timeline::last_writer(AddressRange bytes) {
  const int selected = selected_tid_;
  const sys::Task* const task = kernel_.find_task(selected) ? kernel_.find_task(selected) : kernel_.current_task();
  if (!is_in_past() && !task) throw Error(Error::Kind::other, "no program is running");
  const int tid = is_in_past() ? replica_.view(selected).at.tid : task->tid;
  const auto writer = move([&] {
    const Snapshot origin = is_in_past() ? replica_.state().take_snapshot() : recorder_.take_snapshot();
    const auto found = find_last_writer(archive_, replica_, origin, tid, bytes);
    replica_.restore(origin);
    return found;
  });
  selected_tid_ = selected;
  return writer;
}

void Timeline::follow_observer() {
  if (is_in_past()) replica_.listen(relay_.observer(), relay_.interest());
}

void Timeline::pause() {
  is_pausing_ = true;
  if (!replica_.is_telling()) return;
  const Replica::Mark& mark = replica_.mark();
  if (!search_) {
    replica_.pause();
  } else if (mark.kind != Replica::Mark::Kind::after || mark.place.step != search_->step_to_skip) {
    search_->hit = mark;
  }
}

std::optional<u64> Timeline::replay(u64 instructions) {
  if (!is_in_past()) {
    recorder_.wake_up();
    return instructions;
  }
  const u64 first = step();
  is_pausing_ = false;
  move([&] {
    follow_observer();
    return replica_.play({archive_.present().position, first + std::min(instructions, no_budget - first)});
  });
  if (is_in_past()) return std::nullopt;
  is_telling_present_ = true;
  if (relay_.observer()) relay_.observer()->on_present();
  is_telling_present_ = false;
  return is_pausing_ ? std::nullopt : std::optional(instructions - (step() - first));
}

}  // namespace rex64::history
