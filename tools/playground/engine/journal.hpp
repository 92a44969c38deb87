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
    std::string_view kind;  // "syscall", "signal" or "task".
    std::string text;
  };

  void note(const SyscallEvent& call);
  void note(const trace::Event& event);

  // By step. Only the latest are kept.
  const std::deque<Entry>& entries() const { return entries_; }
  // Null unless the instruction at this step is a syscall that is still kept.
  const Entry* syscall_at(u64 step) const;
  std::string name_of_syscall_at(u64 step) const;

 private:
  void add(Entry entry);

  std::deque<Entry> entries_;
  u64 forgotten_ = 0;
  std::map<int, u64> open_calls_;  // By thread. They count forgotten entries too.
};

}  // namespace rex64::playground
