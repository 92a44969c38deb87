#include "counter.hpp"

#include "call_stack.hpp"

namespace rex64::count {
namespace {

using Kind = Transfer::Kind;

constexpr u64 no_slot = ~u64{0};
constexpr int recent_edge_bits = 15;

// Calls and returns come by the tens of millions a second.
[[gnu::always_inline]] inline void combine(Counts& into, const Counts& from, bool has_model, auto operation) {
  const auto part = [&]<std::size_t first, std::size_t size>() {
    std::array<u64, size> result;
    for (std::size_t i = 0; i < size; ++i) result[i] = operation(into[first + i], from[first + i]);
    std::memcpy(&into[first], result.data(), sizeof result);
  };
  part.template operator()<0, first_modelled>();
  if (has_model) part.template operator()<first_modelled, Counts{}.size() - first_modelled>();
}

}  // namespace

Counter::Counter(Machine& machine, const Settings& settings)
    : machine_(machine),
      code_(machine, settings.functions),
      has_chosen_(!settings.functions.empty()),
      has_model_(settings.model.has_value()),
      recent_edges_(1 << recent_edge_bits) {
  if (settings.wants(Format::folded) || settings.wants(Format::flame_graph)) tree_.emplace();
  if (settings.wants(Format::perfetto)) timeline_.emplace();
  thread_ = &thread_at(machine_.now());
  code_.check_names_at_start();
  machine_.profile(this, {.model = settings.model, .is_prompt = has_chosen_});
  machine_.observe(this, {.syscalls = false});
}

Counter::~Counter() {
  machine_.observe(nullptr);
  machine_.profile(nullptr);
}

Place Counter::place_at(u64 address) {
  code_.turn_to(machine_.now().pid);
  return code_.place_at(address);
}

void Counter::on_counts(u32 place, u64 address, const Counts& counts) {
  if (code_.has_lines(place)) add(instructions_[{place, address}], counts);
}

inline bool Counter::is_counting() const {
  return (!has_chosen_ || thread_->chosen_frames > 0) &&
         (!has_markers_ || processes_[thread_->process].open_markers > 0);
}

[[gnu::always_inline]] inline const Counter::RecentEdge& Counter::find_edge(u64 from, const Transfer& transfer) {
  constexpr u64 golden_ratio = 0x9e37'79b9'7f4a'7c15;
  const std::vector<Frame>& frames = thread_->frames;
  const u32 caller = frames.empty() ? Profile::nobody : frames.back().function;
  RecentEdge& recent = recent_edges_[(from + (transfer.to << 24) + caller) * golden_ratio >> (64 - recent_edge_bits)];
  if (recent.from != from || recent.to != transfer.to || recent.caller != caller || recent.place != transfer.place) {
    recent = {from, transfer.to, caller, transfer.place};
    look_up_edge(recent, frames.empty() ? transfer.place : frames.back().place);
  }
  if (recent.callee >= thread_->depths.size()) thread_->depths.resize(code_.functions().size());
  return recent;
}

[[gnu::noinline]] void Counter::look_up_edge(RecentEdge& recent, u32 caller_place) {
  recent.callee = code_.function_at(recent.place, recent.to);
  const auto [known, is_new] = edge_numbers_.try_emplace({recent.caller, recent.from, recent.callee}, edges_.size());
  if (is_new)
    edges_.push_back({.caller = recent.caller, .callee = recent.callee, .place = caller_place, .address = recent.from});
  recent.edge = known->second;
}

[[gnu::always_inline]] inline void Counter::enter(const RecentEdge& edge, u64 slot, bool is_call, bool is_chosen) {
  Thread& thread = *thread_;
  const u32 stack = tree_ ? tree_->enter(thread.frames.empty() ? 0 : thread.frames.back().stack, edge.callee) : 0;
  const bool is_recursive = thread.depths[edge.callee]++ > 0;
  is_chosen |= has_chosen_ && code_.functions()[edge.callee].is_chosen;
  thread.chosen_frames += is_chosen;
  thread.frames.push_back({slot, clock_, edge.callee, edge.place, edge.edge, stack, is_recursive, is_chosen});
  edges_[edge.edge].calls += is_call && is_counting();
  combine(edges_[edge.edge].costs[is_recursive], *now_, has_model_, std::minus{});
}

[[gnu::always_inline]] inline void Counter::leave() {
  Thread& thread = *thread_;
  const Frame& frame = thread.frames.back();
  combine(edges_[frame.edge].costs[frame.is_recursive], *now_, has_model_, std::plus{});
  --thread.depths[frame.function];
  thread.chosen_frames -= frame.is_chosen;
  if (timeline_) add_span(frame);
  thread.frames.pop_back();
}

void Counter::add_span(const Frame& frame) {
  const u64 start = std::max(frame.started, clock_at_reset_);
  timeline_->add({start - clock_at_reset_, clock_ - start, frame.function, static_cast<u32>(thread_->frames.size()),
                  processes_[thread_->process].pid, thread_->tid});
}

void Counter::charge_stack() {
  const u64 count = (*now_)[instructions] - charged_;
  charged_ += count;
  clock_ += count;
  if (tree_ && !thread_->frames.empty()) tree_->charge(thread_->frames.back().stack, count);
}

[[gnu::always_inline]] inline void Counter::follow(const Transfer& transfer) {
  std::vector<Frame>& frames = thread_->frames;
  now_ = &transfer.counts;
  if (tree_ || timeline_) charge_stack();
  if (transfer.kind == Kind::call) {
    while (trace::has_frame_below(frames, transfer.stack_pointer + 1)) leave();
    return enter(find_edge(transfer.from, transfer), transfer.stack_pointer, true);
  }
  if (transfer.kind == Kind::ret) {
    const u64 slot = transfer.stack_pointer - sizeof(u64);
    const std::size_t depth = frames.size();
    if (trace::unwind_for_return(frames, slot, [this]() __attribute__((noinline)) { leave(); })) {
      while (!frames.empty() && frames.back().slot == slot) leave();
    } else if (depth > 0 && frames.size() == depth && frames.back().place != transfer.place) {
      leave();  // Its stack has been moved or switched, but the function has returned all the same.
    }
  }
  if (frames.empty() || frames.back().place != transfer.place) arrive(transfer);
}

bool Counter::on_transfers(std::span<const Transfer> transfers, Counts& totals) {
  const Transfer& last = transfers.back();
  if (last.kind == Kind::resume) {
    resume(last);
  } else {
    for (const Transfer& transfer : transfers) follow(transfer);
    thread_->counts = last.counts;
  }
  if (last.kind >= Kind::start_marker) pass_marker(last.kind);
  totals = thread_->counts;
  charged_ = totals[instructions];
  return is_counting();
}

void Counter::resume(const Transfer& transfer) {
  thread_ = &thread_at(machine_.now());
  now_ = &thread_->counts;
  // A handler may run on another stack, so its stack pointer says nothing of the frames that it interrupts.
  if (std::exchange(thread_->expects_handler, false)) enter(find_edge(0, transfer), transfer.stack_pointer, true);
  arrive(transfer);
}

// The thread is in another function than its innermost frame's: by a tail call, longjmp or the like.
void Counter::arrive(const Transfer& transfer) {
  std::vector<Frame>& frames = thread_->frames;
  const bool is_jump = transfer.kind == Kind::jump;
  while (is_jump && trace::has_frame_below(frames, transfer.stack_pointer)) leave();
  if (!frames.empty() && frames.back().place == transfer.place) return;
  const u64 slot = frames.empty() ? no_slot : frames.back().slot;

  // A stub only leads to a function, which takes its place.
  u64 from = transfer.from;
  bool is_chosen = false;
  if (!frames.empty() && code_.functions()[frames.back().function].is_stub) {
    from = edges_[frames.back().edge].address;
    is_chosen = frames.back().is_chosen;
    leave();
  }
  const RecentEdge& edge = find_edge(from, transfer);
  const bool is_call = transfer.kind != Kind::ret && code_.starts_at(edge.callee, transfer.place, transfer.to);

  // Functions can jump to one another for ever, so a frame holds each of them once.
  if (!is_jump || thread_->depths[edge.callee] > 0) {
    for (std::size_t depth = frames.size(); depth > 0 && frames[depth - 1].slot == slot; --depth) {
      const Frame& frame = frames[depth - 1];
      if (is_jump ? frame.function != edge.callee : frame.place != transfer.place) continue;
      edges_[frame.edge].calls += is_jump && is_call && is_counting();
      while (frames.size() > depth) leave();
      return;
    }
  }
  enter(edge, slot, is_call, is_chosen);
}

// Only the first start marker shows that the program has markers, so all that was counted before it is dropped.
void Counter::pass_marker(Kind kind) {
  u64& open_markers = processes_[thread_->process].open_markers;
  if (kind == Kind::stop_marker) {
    open_markers -= open_markers > 0;
    return;
  }
  ++open_markers;
  if (std::exchange(has_markers_, true)) return;
  for (Edge& edge : edges_) {
    edge.calls = 0;
    edge.costs = {};
  }
  for (Thread& thread : threads_) thread.counts = {};
  instructions_.clear();
  clock_at_reset_ = clock_;
  if (tree_) tree_->reset_counts();
  if (timeline_) timeline_.emplace();
}

Counter::Thread& Counter::thread_at(const Moment& at) {
  code_.turn_to(at.pid);
  Thread*& thread = living_threads_[at.tid];
  if (thread) return *thread;
  const auto [process, is_new] = living_processes_.try_emplace(at.pid, processes_.size());
  if (is_new) processes_.push_back({at.pid, code_.program()});
  return *(thread = &threads_.emplace_back(Thread{at.tid, process->second}));
}

void Counter::end_frames(Thread& thread) {
  thread_ = &thread;
  now_ = &thread.counts;
  while (!thread.frames.empty()) leave();
  thread.frames = std::vector<Frame>();
  thread.depths = std::vector<u32>();
}

void Counter::on_task(const TaskEvent& event) {
  using enum TaskEvent::Kind;
  const int pid = event.at.pid;
  if (event.kind == process_started) living_processes_.erase(pid);  // Its number may have been another's.
  if (event.kind != thread_started && event.kind != thread_ended) code_.forget_mappings(pid);
  if (event.kind == exited || event.kind == killed) return;
  Thread& thread = thread_at(event.at);
  if (event.kind == process_started) {
    const Thread& parent = *living_threads_.at(event.creator);
    thread.frames = parent.frames;
    thread.depths = parent.depths;
    thread.chosen_frames = parent.chosen_frames;
    for (Frame& frame : thread.frames) frame.started = clock_;
    processes_[thread.process].open_markers = processes_[parent.process].open_markers;
  }
  if (event.kind == program_started || event.kind == thread_ended) end_frames(thread);
  if (event.kind == program_started) processes_[thread.process].program = code_.program();
  if (event.kind == thread_ended) living_threads_.erase(event.at.tid);
}

void Counter::on_signal(const SignalEvent& event) { thread_at(event.at).expects_handler |= event.has_handler; }

void Counter::on_page(const PageEvent& event) { code_.note_mapping(event); }

Profile Counter::finish() {
  machine_.profile(nullptr);
  code_.check_names_at_end();
  Profile profile;
  profile.has_markers = has_markers_;
  for (const Process& process : processes_) profile.processes.push_back({process.pid, process.program});
  for (Thread& thread : threads_) {
    end_frames(thread);
    Report::Process& process = profile.processes[thread.process];
    process.threads.push_back({thread.tid, figures_of(thread.counts)});
    add(process.counts, process.threads.back().counts);
  }

  for (u32 i = 0; i < code_.functions().size(); ++i) profile.functions.push_back(code_.describe(i));
  for (const Edge& edge : edges_) {
    Counts cost = edge.costs[0];
    add(cost, edge.costs[1]);
    Profile::Function& callee = profile.functions[edge.callee];
    callee.calls += edge.calls;
    add(callee.inclusive, edge.costs[0]);
    add(callee.self, cost);
    if (edge.caller == Profile::nobody || cost == Counts{}) continue;
    subtract(profile.functions[edge.caller].self, cost);
    profile.calls.push_back({edge.caller, edge.callee, code_.source_at(edge.place, edge.address), edge.calls, cost});
  }
  for (const auto& [where, counts] : instructions_) {
    const Profile::Source source = code_.source_at(where.first, where.second);
    if (!source.file.empty()) add(profile.functions[code_.function_of(where.first)].lines[source], counts);
  }
  if (tree_) profile.stacks = tree_->take();
  if (timeline_) profile.spans = timeline_->take();
  return profile;
}

}  // namespace rex64::count
