#include "call_log.hpp"

#include "own_code.hpp"

namespace rex64::playground {
namespace {

constexpr u64 steps_behind = 60'000;
constexpr u64 steps_ahead = 2'000;
constexpr std::size_t most_entries = 100'000;

}  // namespace

void CallLog::cover_place(bool shows_libraries) {
  History& history = driver_.history;
  const u64 step = std::min(driver_.position(), history.last_step());
  const u64 wanted_start = std::max(step - std::min(step, steps_behind), history.first_step());
  const bool is_continued = tracer_ && settings_.hides_libc != shows_libraries && entries_.size() < most_entries &&
                            range_.end >= wanted_start &&
                            (range_.start == wanted_start || range_.start + steps_behind / 2 <= step);
  if (is_continued && range_.end >= std::min(step + steps_ahead / 2, history.last_step())) return;

  if (!is_continued) {
    tracer_.reset();
    entries_.clear();
    range_ = {wanted_start, wanted_start};
    settings_.hides_libc = !shows_libraries;
    Names names(driver_.machine);
    names.refresh();
    if (settings_.hides_libc && !trace::why_libc_is_unknown(names).empty()) return;
  }
  history.go_to(range_.end);
  if (!tracer_) {
    tracer_ = std::make_unique<trace::Tracer>(driver_.machine, settings_, static_cast<Format&>(*this));
    tracer_->join(history, [this](u64 at) { return driver_.journal.name_of_syscall_at(at); });
  }
  range_.end = std::min(step + steps_ahead, history.last_step());
  tracer_->replay(range_.end - history.step());
  driver_.return_to_place();
}

void CallLog::write(const trace::Event& event, std::size_t depth) {
  if (event.role == trace::Event::Role::plain) return;
  entries_.push_back(
      {event.at.step, event.at.tid, depth, event.role == trace::Event::Role::closes, event.subject, event.text});
}

}  // namespace rex64::playground
