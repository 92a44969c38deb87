// A debugger's say in signals. As under ptrace, it may keep one from its thread, and give it back later or never.
#pragma once

#include "syscalls/task.hpp"

namespace rex64::sys {

struct TakenSignal {
  Pid tid = 0;
  abi::Siginfo info{};
  std::optional<emu::Fault> fault{};
};

class Interception {
 public:
  // Tells the observer of a signal that the thread has taken. Gives what the thread is to act on, if anything.
  std::optional<TakenSignal> screen(Task& task, const TakenSignal& signal);
  // For the observer, while it is being told.
  void withhold() { is_withholding_ = true; }
  void give(Task& task, abi::Signal signal);

 private:
  bool is_withholding_ = false;
  TakenSignal withheld_;
  std::vector<TakenSignal> given_;  // They are pending, and the observer has had its say.
};

}  // namespace rex64::sys
