// The profiler: it follows each thread's calls, and shares the machine's counts out among them.
#pragma once

#include <unordered_map>

#include "code_map.hpp"
#include "count.hpp"
#include "stack_tree.hpp"

namespace rex64::count {

// All that is kept up while the guest runs is what each call has cost: the thread's counts are subtracted when it
// starts, and added when it ends. A function's own cost is that of the calls to it, less that of the calls from it.
class Counter final : Profiler, Observer {
 public:
  Counter(Machine& machine, const Settings& settings);
  Counter(const Counter&) = delete;
  Counter& operator=(const Counter&) = delete;
  ~Counter() override;

  Profile finish();

 private:
  // The calls from one instruction to one function.
  struct alignas(64) Edge {
    u64 calls = 0;
    std::array<Counts, 2> costs{};  // Of those made while the callee was not on the stack, and of the others.
    u32 caller;
    u32 callee;
    u32 place;
    u64 address;
  };
  struct RecentEdge {
    u64 from = 0;
    u64 to = 0;
    u32 caller = 0;
    u32 place = ~u32{0};
    u32 edge = 0;
    u32 callee = 0;
  };
  // A function that was reached by a jump shares the slot of the frame that it came from.
  struct Frame {
    static constexpr bool is_outermost = false;  // A thread's first frame has a slot that no stack pointer passes.

    u64 slot;
    u64 started;
    u32 function;
    u32 place;
    u32 edge;
    u32 stack;
    bool is_recursive;
    bool is_chosen;
  };
  struct Process {
    int pid;
    std::string program;
    u64 open_markers = 0;
  };
  struct Thread {
    int tid;
    std::size_t process;
    Counts counts{};
    std::vector<Frame> frames{};
    std::vector<u32> depths{};  // How many frames each function has.
    u64 chosen_frames = 0;
    bool expects_handler = false;
  };

  Place place_at(u64 address) override;
  bool on_transfers(std::span<const Transfer> transfers, Counts& totals) override;
  void on_counts(u32 place, u64 address, const Counts& counts) override;
  void on_task(const TaskEvent& event) override;
  void on_signal(const SignalEvent& event) override;
  void on_page(const PageEvent& event) override;

  void follow(const Transfer& transfer);
  void resume(const Transfer& transfer);
  void arrive(const Transfer& transfer);
  void pass_marker(Transfer::Kind kind);
  const RecentEdge& find_edge(u64 from, const Transfer& transfer);
  void look_up_edge(RecentEdge& recent, u32 caller_place);
  void enter(const RecentEdge& edge, u64 slot, bool is_call, bool is_chosen = false);
  void leave();
  bool is_counting() const;
  void charge_stack();
  void add_span(const Frame& frame);

  Thread& thread_at(const Moment& at);
  void end_frames(Thread& thread);

  Machine& machine_;
  CodeMap code_;
  const bool has_chosen_;
  const bool has_model_;
  bool has_markers_ = false;
  std::optional<StackTree> tree_;
  std::optional<Timeline> timeline_;

  Thread* thread_ = nullptr;     // Of the latest event.
  const Counts* now_ = nullptr;  // That thread's counts.
  u64 clock_ = 0;                // The instructions of all threads, as of `charged_` of that thread's own.
  u64 charged_ = 0;
  u64 clock_at_reset_ = 0;

  std::vector<Edge> edges_;
  std::map<std::tuple<u32, u64, u32>, u32> edge_numbers_;  // By caller, address and callee.
  std::vector<RecentEdge> recent_edges_;
  std::map<std::pair<u32, u64>, Counts> instructions_;  // By place and address.
  std::vector<Process> processes_;
  std::deque<Thread> threads_;
  std::unordered_map<int, std::size_t> living_processes_;
  std::unordered_map<int, Thread*> living_threads_;
};

}  // namespace rex64::count
