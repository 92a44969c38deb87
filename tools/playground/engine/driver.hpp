// Moves a recording back and forth as a debugger's buttons do. Long moves go in slices, so that they can be paused.
#pragma once

#include <chrono>
#include <set>

#include "recording.hpp"

namespace rex64::playground {

class Driver final : public Recording {
 public:
  enum class Motion {
    step,
    line,  // To another line of source, through code that has none.
    over,
    out,
    run,
    back,
    run_back,
    go_to,
  };
  enum class State { paused, running, waiting, ended };

  // How things were before the latest motion, or for a jump, before the last instruction of it.
  struct Departure {
    u64 step;
    int tid;
    Registers registers;
    u64 stack_start;
    std::vector<std::byte> stack;
  };

  // It records a little way ahead, so that the timeline of a short program is whole from the start.
  explicit Driver(Launch launch);

  // Throws Error if the motion has no meaning here. A target past the end means the end.
  void start(Motion motion, u64 target = 0);
  // `elapsed` is the real time that the program has been left waiting.
  void advance(u64 instructions, std::chrono::milliseconds elapsed = {});
  void pause();
  void select(int tid);
  // Comes back from a look at another time.
  void return_to_place();

  State state() const { return state_; }
  Motion motion() const { return motion_; }
  // A fault counts as a step of its own, after the last.
  u64 position() const { return state_ == State::ended ? length() : history.step(); }
  u64 length() const { return history.last_step() + (ending_ && ending_->fault); }
  // These two are zero for a program without a main, and the second also if it was not reached soon.
  u64 address_of_main() const { return address_of_main_; }
  u64 step_of_main() const { return step_of_main_; }
  const std::optional<Stop>& ending() const { return ending_; }
  const std::optional<Departure>& departure() const { return departure_; }
  // Of the last instruction, when the motion ended with a single step.
  const std::vector<MemoryAccess>& accesses() const { return accesses_; }

  std::set<u64> breakpoints;

 private:
  struct Return {
    u64 address;
    u64 least_rsp;  // Deeper calls of a recursive function come back to the same address.
  };

  void on_step(const Step& step) override;
  void on_breakpoint(const Moment& at) override;
  void on_tick() override;

  void look_ahead();
  void aim(Motion motion);
  void depart();
  void listen();
  void approach_target(u64 budget);
  void run_forward(u64 budget);
  void arrive();
  void show_end();
  bool is_new_line(u64 address) const;

  Names names_{machine};
  State state_ = State::paused;
  Motion motion_ = Motion::step;
  u64 start_step_ = 0;
  u64 target_ = 0;
  int tid_ = 0;  // The thread that the motion is about.
  std::optional<Return> return_;
  std::optional<Names::Line> line_;
  std::vector<AddressRange> own_code_;
  std::chrono::steady_clock::time_point end_of_slice_;
  bool has_arrived_ = false;
  bool has_overshot_ = false;

  int shown_tid_ = 0;
  u64 place_ = 0;
  bool is_place_in_past_ = false;
  u64 address_of_main_ = 0;
  u64 step_of_main_ = 0;
  std::optional<Stop> ending_;
  std::optional<Departure> departure_;
  std::vector<MemoryAccess> accesses_;
};

}  // namespace rex64::playground
