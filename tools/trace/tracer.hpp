// The observer: it keeps track of threads, decides what is shown, and asks the machine for no more than that needs.
#pragma once

#include <unordered_map>

#include "explanation.hpp"
#include "filter.hpp"
#include "stack_view.hpp"

namespace rex64::trace {

class Tracer final : Observer, CallStack::Listener {
 public:
  // `output` is where the format writes, if anywhere.
  Tracer(Machine& machine, const Settings& settings, Format& format, Output* output = nullptr);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer() override;

  // Traces the loaded program to its end, or until the output fails.
  Stop run();

  // A replay repeats no syscalls, so whoever heard them names the one at a step.
  using SyscallNames = std::function<std::string(u64 step)>;
  // In place of run(), for a recorded run: takes up the calls that are open where the machine stands.
  void join(History& history, SyscallNames syscall_names);
  // Goes on from where it left off, which is where the machine must stand, but never past the record's end.
  void replay(u64 steps);

 private:
  enum class Phase { before, showing, after };

  struct Thread {
    int tid = 0;
    CallStack calls{};
    std::size_t chosen_frames = 0;
    std::size_t shown_frames = 0;
    Explanation explanation{};
    std::optional<SignalEvent> fatal_fault{};

    // Of the syscall that it is in.
    bool is_blocked = false;
    std::optional<KeptStep> instruction{};  // It is written when its result is known.
    std::vector<Event> consequences{};      // And these after it.
    std::vector<std::vector<u8>> watched_bytes{};
    bool is_in_syscall = false;
    std::optional<Moment> replayed_syscall{};  // Until its effects have been looked at.
  };

  void on_step(const Step& step) override;
  void on_breakpoint(const Moment& at) override;
  void on_syscall(const SyscallEvent& call) override;
  void on_task(const TaskEvent& change) override;
  void on_signal(const SignalEvent& taken) override;
  void on_page(const PageEvent& page) override;
  void on_present() override { machine_.pause(); }

  Entry entry_at(u64 address) override;
  u64 word_at(u64 address) override { return read_word(machine_, address); }
  void on_enter(Frame& frame, const Moment& at, const Step::State& state) override;
  void on_leave(const Frame& frame, Ending ending, const Moment& at, const Step::State& state) override;

  void consider(const Step& step);
  void turn_to(const Moment& at) {
    if (!thread_ || thread_->tid != at.tid) turn_to_other(at);
  }
  void turn_to_other(const Moment& at);
  void refresh_names();
  void start_program(const Moment& at);
  void check_names();
  void set_phase(Phase phase);
  void update_interest();
  u64 steps_to_next_bound();
  void explain_origin();
  void flush();
  bool has_output_failed() const { return output_ && output_->error() != 0; }
  void take_up_frames(const Backtrace& backtrace);
  void follow_replayed_syscalls(const Step& step);

  bool is_showing() const {
    return phase_ == Phase::showing && (settings_.functions.empty() || thread_->chosen_frames > 0);
  }
  bool is_own(u64 address) const { return !settings_.hides_libc || filter_.current().is_own(address); }
  void show(const Step& step, std::string_view fault = {});
  void show(Event event);
  void count_record();
  void show_syscall_instruction();
  void end_syscall(const SyscallEvent& call);
  void show_faulting_instruction(const SignalEvent& signal);
  std::vector<std::vector<u8>> read_watched() const;
  void show_watched_changes(const SyscallEvent& call);

  Machine& machine_;
  const Settings& settings_;
  const Views& views_;
  Format& format_;
  Output* output_;
  Names names_;
  Arguments arguments_{machine_, names_};
  StackView stack_view_{machine_, names_, arguments_};
  Filter filter_;
  const bool follows_calls_;
  const bool is_plain_;

  Phase phase_ = Phase::before;
  u64 records_left_;
  std::unordered_map<int, Thread> threads_;
  Thread* thread_ = nullptr;  // Of the latest event.
  int pid_ = 0;
  std::size_t chosen_threads_ = 0;
  u64 unnamed_entry_ = 0;  // The latest step's address, if a function may start there.
  std::vector<AddressRange> got_slots_;
  std::optional<u64> entry_point_;  // Until the first program gets there, with its libraries loaded.
  std::string complaint_;           // It ends the run.
  bool has_explained_ = false;
  History* history_ = nullptr;        // For --explain.
  std::optional<SignalEvent> crash_;  // Its origin is looked for once the machine has paused.
  SyscallNames syscall_names_;        // Only in a replay.
};

}  // namespace rex64::trace
