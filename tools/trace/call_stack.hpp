// A thread's shadow call stack. Frames are known by where their return addresses lie, not by pairing each CALL with
// a RET, so it stays true through tail calls, longjmp, exceptions, signals and code that is not observed.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include "output.hpp"
#include "rex64/observer.hpp"

namespace rex64::trace {

constexpr std::array callee_saved{gpr::rbx, gpr::rbp, gpr::r12, gpr::r13, gpr::r14, gpr::r15};

struct Frame {
  u64 function = 0;
  u64 slot = 0;            // Of the return address: rsp at the function's first instruction.
  u64 return_address = 0;  // As the call left it.
  u64 lowest = slot;       // The lowest address of the frame that has been written.
  u64 canary_slot = 0;
  u64 canary = 0;
  std::array<u64, callee_saved.size()> saved_at{};
  bool is_outermost = false;  // A program's entry point, which has no return address.
  bool is_tail_called = false;
  bool is_chosen = false;  // This and the next are the listener's.
  bool is_shown = false;
};

// These two serve any kind of frame. One whose return address lies below the stack pointer is gone.
bool has_frame_below(const auto& frames, u64 address) {
  return !frames.empty() && !frames.back().is_outermost && frames.back().slot < address;
}
// Calls `unwind`, which removes the innermost frame, until that is the one that returns through `slot`, if there is
// one.
bool unwind_for_return(const auto& frames, u64 slot, auto unwind) {
  constexpr std::size_t deepest_search = 64;
  while (has_frame_below(frames, slot)) unwind();
  // Frames on a stack that was left for good, as by siglongjmp from a handler, may lie on top of this one.
  for (std::size_t depth = 0; depth < std::min(frames.size(), deepest_search); ++depth) {
    const auto& frame = frames[frames.size() - 1 - depth];
    if (frame.slot != slot || frame.is_outermost) continue;
    while (frames.back().slot != slot) unwind();
    return true;
  }
  return false;
}

enum class Ending {
  returned,
  tail_call,
  unwound,  // The stack was cut back past it.
  unseen,   // It ended in code that is not observed.
};

class CallStack {
 public:
  class Listener {
   public:
    enum class Entry {
      none,
      stub,  // It only leads to a function, which carries on in its frame.
      function,
      chosen,  // A function that must have a frame, however it is reached.
    };

    virtual ~Listener() = default;
    virtual Entry entry_at(u64 address) = 0;
    virtual u64 word_at(u64 address) = 0;
    // The frame is the innermost one during both of these.
    virtual void on_enter(Frame& frame, const Moment& at, const Step::State& state) = 0;
    virtual void on_leave(const Frame& frame, Ending ending, const Moment& at, const Step::State& state) = 0;
  };

  // Each observed instruction goes to the first, for how the thread got to it, and then to the second.
  void arrive(const Step& step, Listener& listener) {
    if (step.at.address != expected_) arrive_unexpectedly(step, listener);
  }
  void follow(const Step& step, Listener& listener);

  void expect_program(u64 entry) {
    frames_.clear();
    expected_ = 0;
    program_entry_ = entry;
  }
  // In the middle of a run. The frames are the outermost first.
  void take_up(std::vector<Frame> frames, u64 next_address) {
    frames_ = std::move(frames);
    expected_ = next_address;
  }
  void expect_handler() {
    interrupted_at_ = std::exchange(expected_, 0);
    expects_handler_ = true;
  }

  const std::vector<Frame>& frames() const { return frames_; }  // The outermost first.
  std::vector<Frame>& frames() { return frames_; }

 private:
  void arrive_unexpectedly(const Step& step, Listener& listener);
  void note_writes(const Step& step);
  void follow_jump(const Step& step, Listener& listener);
  void follow_return(const Step& step, Listener& listener);
  void enter(const Frame& frame, const Moment& at, const Step::State& state, Listener& listener);
  void leave(Ending ending, const Moment& at, const Step::State& state, Listener& listener);

  std::vector<Frame> frames_;
  u64 expected_ = 0;
  u64 interrupted_at_ = 0;  // By the latest signal handler.
  u64 canary_ = 0;          // Just after it has been read from thread-local storage.
  u64 program_entry_ = 0;   // Until an instruction of the program has been seen.
  bool expects_handler_ = false;
};

}  // namespace rex64::trace
