#include "journal.hpp"

#include <algorithm>

#include "kernel_views.hpp"

namespace rex64::playground {

void Journal::add(Entry entry) {
  constexpr std::size_t most_entries = 100'000;
  entries_.push_back(std::move(entry));
  if (entries_.size() <= most_entries) return;
  entries_.pop_front();
  ++forgotten_;
}

// A call takes its place when it starts, ahead of what it causes, and gets its words when it blocks or ends.
void Journal::note(const SyscallEvent& call) {
  if (call.phase == SyscallEvent::Phase::entered) {
    constexpr u64 steps_per_syscall = 30'000;
    ++syscalls_;
    if (burst_left_ > 0) {
      --burst_left_;
    } else {
      patient_from_ = std::max(patient_from_, call.at.step) + steps_per_syscall;
    }
    open_calls_[call.at.tid] = forgotten_ + entries_.size();
    return add({call.at.step, call.at.tid, "syscall", {}});
  }
  const auto open = open_calls_.find(call.at.tid);
  if (open == open_calls_.end()) return;
  if (open->second >= forgotten_) entries_[open->second - forgotten_].text = trace::in_words(call);
  if (call.phase != SyscallEvent::Phase::blocked) open_calls_.erase(open);
}

void Journal::note(const trace::Event& event) { add({event.at.step, event.at.tid, event.type, event.text}); }

void Journal::note_gap(const Moment& at, u64 syscalls) {
  if (syscalls == syscalls_) return;
  if (entries_.back().kind != "gap") {
    add({at.step, at.tid, "gap", {}});
    gap_ = 0;
  }
  gap_ += syscalls - std::exchange(syscalls_, syscalls);
  entries_.back().step = at.step;
  entries_.back().text = std::to_string(gap_) + " syscalls came too fast to list";
}

const Journal::Entry* Journal::syscall_at(u64 step) const {
  const auto found = std::ranges::lower_bound(entries_, step, {}, &Entry::step);
  return found != entries_.end() && found->step == step && found->kind == "syscall" ? &*found : nullptr;
}

std::string Journal::name_of_syscall_at(u64 step) const {
  const Entry* const call = syscall_at(step);
  return call ? call->text.substr(0, call->text.find('(')) : "unknown";
}

}  // namespace rex64::playground
