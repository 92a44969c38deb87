// The syscalls, signals and processes of a run, in words. A replay does not repeat them all, so they are kept here.
#pragma once

#include <deque>
#include <map>

#include "types.hpp"

namespace rex64::playground {

class Journal {
 public:
  struct Entry {
    u64 step;
    int tid;
    std::string_view kind;  // "syscall", "signal", "task" or "gap".
    std::string text;
  };

  void note(const SyscallEvent& call);
  void note(const trace::Event& event);
  // Says how many syscalls have gone unheard since it last did, given how many there have been in all.
  void note_gap(const Moment& at, u64 syscalls);

  // Putting a syscall into words takes longer than most syscalls do, so a storm of them is heard only in samples.
  bool has_patience(u64 step) const { return step >= patient_from_; }
  void renew_patience() {
    patient_from_ = 0;
    burst_left_ = burst;
  }

  // By step. Only the latest are kept.
  const std::deque<Entry>& entries() const { return entries_; }
  // Null unless the instruction at this step is a syscall that is still kept.
  const Entry* syscall_at(u64 step) const;
  std::string name_of_syscall_at(u64 step) const;

 private:
  static constexpr u64 burst = 10'000;

  void add(Entry entry);

  std::deque<Entry> entries_;
  u64 forgotten_ = 0;
  u64 syscalls_ = 0;  // Heard, or in a gap.
  u64 gap_ = 0;       // The size of the latest.
  u64 burst_left_ = burst;
  u64 patient_from_ = 0;
  std::map<int, u64> open_calls_;  // By thread. They count forgotten entries too.
};

}  // namespace rex64::playground
