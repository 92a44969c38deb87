// What the kernel tells an observer.
#pragma once

#include "syscalls/task.hpp"

namespace rex64::sys {

// The task is whole while the observer is called, and the observer changes nothing.
class KernelObserver {
 public:
  virtual ~KernelObserver() = default;

  // The processor, or a syscall, is about to work for this thread.
  virtual void on_switch(Task& task) = 0;
  virtual void on_tick() = 0;  // The kernel is about to look at its timers and at the host.

  virtual void on_call_entered(Task& task) = 0;
  virtual void on_call_parked(Task& task) = 0;
  virtual void on_call_ended(Task& task, i64 result) = 0;

  virtual void on_clone(Task& child) = 0;
  virtual void on_exec(Task& task) = 0;
  virtual void on_thread_end(Task& task) = 0;
  virtual void on_process_end(Task& task, ChildEvent end) = 0;  // Before its threads end.

  // The thread has taken the signal, and has yet to act on it.
  virtual void on_signal(Task& task, const abi::Siginfo& info, bool is_fault) = 0;
};

}  // namespace rex64::sys
