// What the kernel tells whoever records a run, beside what its memory tells a MemoryJournal.
#pragma once

#include "emu/processor.hpp"
#include "syscalls/task.hpp"

namespace rex64::sys {

class Recorder {
 public:
  virtual ~Recorder() = default;

  // The kernel does one thing at a time, for one thread: a syscall, a signal, or a run of the processor and whatever
  // has stopped it. These come before and after each.
  virtual void before_work(Task& task) = 0;
  virtual void after_work() = 0;

  // Stands in for Processor::run().
  virtual emu::Stop run(Task& task, u64 budget) = 0;
  // An instruction has read the clock or a random number.
  virtual void on_sensed(u64 value) = 0;
};

}  // namespace rex64::sys
