// A machine without a kernel: it runs the guest's instructions again, and takes all the rest from the log.
#pragma once

#include "api/history/past_state.hpp"
#include "api/relay.hpp"
#include "api/thread_view.hpp"

namespace rex64::history {

class Replica final : emu::Surroundings, emu::ProcessorObserver {
 public:
  // Replay ends at whichever comes first. At a step, it ends where Machine::run_for() would.
  struct Goal {
    Position position;
    u64 step = History::no_budget;
  };
  // Where to go to stand at an event that the observer hears of.
  struct Mark {
    enum class Kind : u8 { before, breakpoint, after };

    Place place;
    Kind kind = Kind::before;
  };
  using Inspector = std::function<void(const Log::Entry& entry, std::span<const u8> payload)>;

  Replica(Archive& archive, const sys::Options& options);

  // Afterwards nobody listens.
  void restore(const Snapshot& snapshot);
  void clear() { state_.reset(); }
  bool is_clear() const { return !state_; }

  PastState& state() { return *state_; }
  const Place& place() const { return place_; }
  void turn_to(const Mark& mark);

  void listen(Observer* observer, const Interest& interest);
  // `inspect` sees each entry before it takes effect. Returns false if the observer has paused the replay.
  bool play(const Goal& goal, const Inspector& inspect = {});

  // For observers.
  bool is_telling() const { return is_telling_; }
  const Mark& mark() const { return mark_; }
  void pause();

  // With 0, the thread of the latest instruction or event. Throws Error if no thread is left.
  api::ThreadView view(i32 tid);
  const Image& image(i32 tid);

 private:
  u64 timestamp() override { return next_sensed(); }
  u64 random() override { return next_sensed(); }
  void on_instruction(const emu::ObservedInstruction& instruction) override;
  void on_breakpoint() override;

  u64 next_sensed();
  Threads::value_type& thread(i32 tid);
  emu::Stop execute(ThreadState& running, u64 budget);
  void move_on();
  Mark mark_in_run(u64 retired, Mark::Kind kind) const;

  void play(const event::Run& run, const Goal& goal);
  void play(const event::Settled& /*settled*/, const Goal& /*goal*/);
  void play(const event::Written& written, const Goal& /*goal*/);
  void play(const event::Signal& signal, const Goal& /*goal*/);
  void play(const TaskEvent& event, const Goal& /*goal*/);
  void play(const auto& change, const Goal& /*goal*/);

  template <class Event>
  void tell(const Mark& mark, void (Observer::*hear)(const Event&), const Event& event);

  Archive& archive_;
  emu::Processor processor_;
  Place place_;
  std::optional<PastState> state_;
  std::optional<Log::Entry> entry_;  // The one at place_, once it has been read.
  std::vector<u8> payload_;

  Observer* observer_ = nullptr;
  emu::RangeSet watched_writes_;
  api::StepMaker steps_;
  Mark mark_;
  bool is_telling_ = false;
  bool is_pausing_ = false;
};

}  // namespace rex64::history
