#include "tracer.hpp"

#include <fmt/format.h>

#include "kernel_views.hpp"
#include "loader_view.hpp"
#include "origin.hpp"
#include "own_code.hpp"

namespace rex64::trace {
namespace {

constexpr int sigtrap = 5;
constexpr u64 no_bound = ~u64{0};

bool has(const std::vector<u64>& addresses, u64 address) {
  return std::ranges::find(addresses, address) != addresses.end();
}

// SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE and SIGSEGV.
bool is_crash(int signal) { return (signal >= 4 && signal <= 8) || signal == 11; }

}  // namespace

Tracer::Tracer(Machine& machine, const Settings& settings, Format& format, Output* output)
    : machine_(machine),
      settings_(settings),
      views_(settings.views),
      format_(format),
      output_(output),
      names_(machine),
      filter_(settings),
      follows_calls_(views_.calls || views_.stack || settings.explains || !settings.functions.empty()),
      is_plain_(views_.instructions && !follows_calls_ && !views_.loader && !settings.hides_libc &&
                settings.watches.empty()),
      records_left_(settings.limit.value_or(no_bound)) {}

Tracer::~Tracer() { machine_.observe(nullptr); }

Stop Tracer::run() {
  const Moment start = machine_.now();
  if (settings_.explains) history_ = &machine_.record();
  turn_to(start);
  entry_point_ = find_entry_point(machine_);
  if (records_left_ == 0) phase_ = Phase::after;
  if (settings_.from.empty()) set_phase(Phase::showing);
  steps_to_next_bound();
  if (start.address == entry_point_) check_names();
  if (complaint_.empty()) start_program(start);

  Stop stop;
  while (complaint_.empty() && !has_output_failed()) {
    stop = machine_.finish_for(steps_to_next_bound());
    explain_origin();
    if (stop.has_ended()) break;
    if (stop.reason != Stop::Reason::waiting) continue;
    flush();
    machine_.wait();
  }
  flush();

  if (!complaint_.empty()) throw Error(Error::Kind::other, complaint_);
  if (has_output_failed()) return stop;
  if (const std::string late = filter_.complaint(names_); !late.empty()) fmt::print(stderr, "rex64: {}\n", late);
  if (settings_.explains && !has_explained_) fmt::print(stderr, "rex64: there was no crash to explain\n");
  return stop;
}

void Tracer::flush() {
  format_.end_line();
  if (output_) output_->flush();
}

void Tracer::explain_origin() {
  if (!crash_) return;
  write_origin(*std::exchange(crash_, std::nullopt), machine_, *history_, format_);
  update_interest();
}

// Also crosses the bound that the machine has reached.
u64 Tracer::steps_to_next_bound() {
  const u64 done = machine_.statistics().instructions;
  const auto first = step_number(settings_.from);
  const auto last = step_number(settings_.to);
  if (first && done + 1 >= *first) set_phase(Phase::showing);
  if (last && done >= *last) set_phase(Phase::after);
  if (phase_ == Phase::after) return no_bound;
  return std::min(first && phase_ == Phase::before ? *first - 1 - done : no_bound, last ? *last - done : no_bound);
}

void Tracer::set_phase(Phase phase) {
  if (phase <= phase_) return;
  phase_ = phase;
  update_interest();
  if (phase != Phase::after) return;
  // No syscall will be seen from here on, and the program's output must not overtake the trace.
  flush();
}

void Tracer::update_interest() {
  const Targets& targets = filter_.ever();
  const bool is_open = phase_ == Phase::showing;
  const bool has_functions = !settings_.functions.empty();
  Interest interest{.every_instruction = settings_.explains, .page_touches = is_open && views_.pages};
  if (entry_point_) interest.breakpoints.push_back(*entry_point_);
  if (phase_ != Phase::after) {
    interest.every_instruction |= chosen_threads_ > 0;
    for (const u64 address : targets.functions) interest.code.push_back({address, address + 1});
    interest.breakpoints.insert(interest.breakpoints.end(), targets.to.begin(), targets.to.end());
    if (!is_open) interest.breakpoints.insert(interest.breakpoints.end(), targets.from.begin(), targets.from.end());
  }
  if (is_open) {
    const bool wants_code =
        !has_functions && (views_.calls || views_.stack || (views_.instructions && settings_.watches.empty()));
    if (wants_code && settings_.hides_libc) interest.code = targets.own_code;
    interest.every_instruction |= wants_code && !settings_.hides_libc;
    interest.reads = interest.writes = targets.watched;
    interest.writes.insert(interest.writes.end(), got_slots_.begin(), got_slots_.end());
  }
  const bool is_over = phase_ == Phase::after && !settings_.explains && !entry_point_;
  machine_.observe(is_over ? nullptr : this, interest);
}

void Tracer::turn_to_other(const Moment& at) {
  thread_ = &threads_[at.tid];
  thread_->tid = at.tid;
  if (std::exchange(pid_, at.pid) != at.pid) refresh_names();
}

void Tracer::refresh_names() {
  if (!names_.refresh()) return;
  filter_.update(names_);
  if (views_.loader) add_got_slots(names_, got_slots_);
  update_interest();
}

void Tracer::start_program(const Moment& at) {
  thread_->calls.expect_program(at.address);
  thread_->explanation = {};
  chosen_threads_ -= std::exchange(thread_->chosen_frames, 0) > 0;
  thread_->shown_frames = 0;
  update_interest();
  if (!views_.loader || !is_showing()) return;
  for (Event& event : describe_start(machine_, names_, at)) show(std::move(event));
}

// A name that is missing now is a mistake, unless the program can load more code.
void Tracer::check_names() {
  entry_point_.reset();
  if (!can_load_code(names_)) complaint_ = filter_.complaint(names_);
  if (settings_.hides_libc && complaint_.empty()) complaint_ = why_libc_is_unknown(names_);
  update_interest();
  if (!complaint_.empty()) machine_.pause();
}

void Tracer::on_breakpoint(const Moment& at) {
  turn_to(at);
  if (at.address == entry_point_) check_names();
  const bool was_open = phase_ == Phase::showing;
  if (has(filter_.current().from, at.address)) set_phase(Phase::showing);
  if (was_open && has(filter_.current().to, at.address)) set_phase(Phase::after);
}

// The commonest trace is of every instruction and nothing else.
void Tracer::on_step(const Step& step) {
  turn_to(step.at);
  is_plain_&& step.kind != InstructionKind::syscall ? show(step) : consider(step);
}

void Tracer::consider(const Step& step) {
  Thread& thread = *thread_;
  if (syscall_names_) follow_replayed_syscalls(step);
  // Without symbols, only the stack tells the C library's calls from its returns: a call leaves rsp misaligned.
  const bool may_be_called = settings_.hides_libc && step.before.gpr[gpr::rsp] % 16 == 8;
  unnamed_entry_ = may_be_called && names_.is_stripped() && is_own(step.at.address) ? step.at.address : 0;
  if (follows_calls_) thread.calls.arrive(step, *this);
  if (settings_.explains) {
    if (is_own(step.at.address)) thread.explanation.remember(step);
    thread.explanation.check_stores(step, thread.calls.frames());
  }
  if (is_showing()) {
    if (views_.instructions && is_own(step.at.address) &&
        (settings_.watches.empty() || filter_.current().is_watched(step.accesses))) {
      if (step.kind == InstructionKind::syscall) {
        thread.instruction.emplace(step);
      } else {
        show(step);
      }
    }
    if (views_.loader) {
      if (auto binding = describe_binding(step, names_, settings_.hides_libc)) show(*std::move(binding));
    }
  }
  if (follows_calls_) thread.calls.follow(step, *this);
}

CallStack::Listener::Entry Tracer::entry_at(u64 address) {
  if (has(filter_.current().functions, address)) return Entry::chosen;
  if (address == unnamed_entry_) return Entry::function;
  const std::string_view name = names_.function_starting_at(address);
  // The compiler moves a function's unlikely parts away under such a name, and jumps there.
  if (name.empty() || name.find(".cold") != std::string_view::npos) return Entry::none;
  return name.ends_with("@plt") ? Entry::stub : Entry::function;
}

void Tracer::on_enter(Frame& frame, const Moment& at, const Step::State& state) {
  Thread& thread = *thread_;
  frame.is_chosen |= has(filter_.current().functions, frame.function);
  if (frame.is_chosen && thread.chosen_frames++ == 0 && chosen_threads_++ == 0) update_interest();
  if (!(views_.calls || views_.stack) || !is_showing() || !(is_own(at.address) || is_own(frame.function))) return;

  if (views_.calls) {
    const std::string name = names_.of_code(frame.function);
    const auto arguments = frame.is_outermost ? std::vector<std::string>{} : arguments_.describe(frame.function, state);
    show({at,
          "call",
          fmt::format("{}({})", without_parameters(name), fmt::join(arguments, ", ")),
          {{"function", name},
           {"address", hex(frame.function)},
           {"arguments", arguments},
           {"tail", frame.is_tail_called}},
          Event::Role::opens});
    ++thread.shown_frames;
  }
  frame.is_shown = true;
  if (views_.stack) show(stack_view_.draw_call(thread.calls.frames(), at, state));
}

void Tracer::on_leave(const Frame& frame, Ending ending, const Moment& at, const Step::State& state) {
  Thread& thread = *thread_;
  if (settings_.explains) thread.explanation.note_leaving(frame, ending, at, word_at(frame.slot));
  if (frame.is_shown && views_.stack && ending == Ending::returned && is_own(at.address) && is_own(frame.function)) {
    show(stack_view_.draw_return(frame, at));
  }
  if (frame.is_shown && views_.calls) {
    constexpr std::pair<const char*, const char*> endings[] = {
        {"return", ""}, {"tail_call", " ends in a tail call"}, {"unwound", " is unwound"}, {"unseen", ""}};
    const auto [how, words] = endings[static_cast<int>(ending)];
    const std::string name = names_.of_code(frame.function);
    Event event{at, "return", words, {{"function", name}, {"how", how}}, Event::Role::closes, without_parameters(name)};
    if (const std::string result = ending == Ending::returned ? arguments_.describe_result(frame.function, state) : "";
        !result.empty()) {
      event.text = " = " + result;
      event.fields.push_back({"result", result});
    }
    --thread.shown_frames;
    show(std::move(event));
  }
  if (frame.is_chosen && --thread.chosen_frames == 0 && --chosen_threads_ == 0) update_interest();
}

void Tracer::on_syscall(const SyscallEvent& call) {
  turn_to(call.at);
  Thread& thread = *thread_;
  if (call.phase != SyscallEvent::Phase::entered) return end_syscall(call);
  thread.is_in_syscall = true;
  thread.is_blocked = false;
  if (is_showing()) thread.watched_bytes = read_watched();
  if (!output_ || !output_->is_shared()) return;
  flush();
  if (has_output_failed()) machine_.pause();
}

void Tracer::show_syscall_instruction() {
  if (const auto instruction = std::exchange(thread_->instruction, std::nullopt)) show(instruction->step());
}

void Tracer::end_syscall(const SyscallEvent& call) {
  Thread& thread = *thread_;
  const bool has_returned = call.phase == SyscallEvent::Phase::returned;
  thread.is_in_syscall = false;
  if (has_returned && thread.instruction) thread.instruction->set_after(gpr::rax, call.result);
  show_syscall_instruction();
  if (views_.syscalls && is_showing()) show(describe(call, thread.is_blocked));
  for (Event& event : std::exchange(thread.consequences, {})) show(std::move(event));
  if (has_returned && is_showing()) show_watched_changes(call);
  if (has_returned && settings_.explains) thread.explanation.check_syscall(call, thread.calls.frames(), machine_);
  thread.is_blocked = call.phase == SyscallEvent::Phase::blocked;
}

std::vector<std::vector<u8>> Tracer::read_watched() const {
  constexpr u64 most_bytes = 1 << 16;
  std::vector<std::vector<u8>> contents;
  for (const auto [start, end] : filter_.current().watched) {
    std::vector<u8>& bytes = contents.emplace_back(std::min(end - start, most_bytes));
    bytes.resize(machine_.read_memory(start, std::as_writable_bytes(std::span(bytes))));
  }
  return contents;
}

void Tracer::show_watched_changes(const SyscallEvent& call) {
  constexpr std::size_t most_shown = 32;
  const auto before = std::exchange(thread_->watched_bytes, {});
  const auto after = read_watched();
  for (std::size_t i = 0; i < after.size() && before.size() == after.size(); ++i) {
    if (before[i] == after[i] || before[i].size() != after[i].size()) continue;
    const auto first = std::ranges::mismatch(after[i], before[i]).in1;
    const std::span changed(first, std::mismatch(after[i].rbegin(), after[i].rend(), before[i].rbegin()).first.base());
    const u64 address = filter_.current().watched[i].start + (first - after[i].begin());
    // While it was blocked, another thread may have made the change.
    const auto leads_there = [address](u64 word) { return address - word < (u64{1} << 16); };
    if (thread_->is_blocked && std::ranges::none_of(call.words, leads_there)) continue;
    const Names::Data& place = names_.of_data(address, machine_.registers().rsp);
    const std::string value = hex(changed.first(std::min(changed.size(), most_shown)));
    show({call.at,
          "kernel_write",
          fmt::format("the {} syscall changed [{}, {} bytes] <- {}", call.name,
                      place.is_exact ? place.name : place.name + " " + hex(address), changed.size(), value),
          {{"syscall", call.name},
           {"address", hex(address)},
           {"size", std::ssize(changed)},
           {"name", place.name},
           {"value", value}}});
  }
}

void Tracer::on_task(const TaskEvent& change) {
  using enum TaskEvent::Kind;
  const bool is_birth = change.kind == thread_started || change.kind == process_started;
  if (is_birth) {
    format_.show_threads();
    if (views_.syscalls && is_showing()) show(describe(change, names_));
    if (change.kind == thread_started) return;
    const Thread& creator = threads_[change.creator];
    threads_[change.at.tid] = {change.at.tid, creator.calls, creator.chosen_frames, creator.shown_frames};
    chosen_threads_ += creator.chosen_frames > 0;
    return;
  }

  turn_to(change.at);
  if (change.kind == program_started) {
    show_syscall_instruction();  // While its names still hold.
    refresh_names();
  }
  const bool is_news =
      change.kind != thread_ended && (views_.syscalls || (change.kind == program_started && views_.calls));
  if (is_news && is_showing()) show(describe(change, names_));
  if (change.kind == program_started) start_program(change.at);
  if (change.kind == killed && settings_.explains && is_crash(change.signal)) {
    thread_->explanation.write(format_, names_, machine_, change.at);
    has_explained_ = true;
    crash_ = thread_->fatal_fault;
    machine_.pause();
  }
  if (change.kind != thread_ended) return;
  if (thread_->chosen_frames > 0 && --chosen_threads_ == 0) update_interest();
  threads_.erase(change.at.tid);
  thread_ = nullptr;
  pid_ = 0;
}

void Tracer::on_signal(const SignalEvent& taken) {
  turn_to(taken.at);
  if (taken.is_fault && !taken.has_handler) thread_->fatal_fault = taken;
  SignalEvent signal = taken;
  if (signal.is_fault && signal.signal != sigtrap) {
    ++signal.at.step;  // The step that the instruction would have been.
    show_faulting_instruction(signal);
  }
  const bool is_of_interest = views_.syscalls || views_.calls || (views_.instructions && settings_.watches.empty());
  if (is_of_interest && is_showing()) show(describe(signal));
  if (signal.has_handler) thread_->calls.expect_handler();
}

void Tracer::show_faulting_instruction(const SignalEvent& signal) {
  std::array<u8, 15> bytes{};
  const std::size_t size = machine_.read_memory(signal.at.address, std::as_writable_bytes(std::span(bytes)));
  const auto instruction = disassemble(std::span(bytes).first(size), signal.at.address);
  const std::array<u64, 16> unchanged{};
  const Moment& at = signal.at;
  const Step step{at,
                  at.address,
                  std::span(bytes).first(instruction ? instruction->length : 0),
                  InstructionKind::other,
                  true,
                  {unchanged, 0},
                  {unchanged, 0},
                  {},
                  {}};
  const std::string name = signal_name(signal.signal);
  if (settings_.explains && !signal.has_handler) thread_->explanation.remember_fault(step, name);
  if (views_.instructions && settings_.watches.empty() && is_showing() && is_own(at.address)) show(step, name);
}

void Tracer::on_page(const PageEvent& page) {
  turn_to(page.at);
  if (page.kind <= PageEvent::Kind::protection_changed && names_.note_mapping(page)) {
    const std::vector<Module> before = names_.modules();
    refresh_names();
    if (views_.loader && is_showing()) {
      for (Event& event : describe_libraries(names_, before, page.at)) show(std::move(event));
    }
  }
  if (views_.pages && is_showing()) show(describe(page, names_, machine_.registers().rsp));
}

void Tracer::show(const Step& step, std::string_view fault) {
  if (phase_ != Phase::showing) return;
  format_.write(step, names_, fault);
  count_record();
}

void Tracer::show(Event event) {
  if (phase_ != Phase::showing) return;
  if (thread_->is_in_syscall) return thread_->consequences.push_back(std::move(event));
  format_.write(event, thread_->shown_frames);
  count_record();
}

void Tracer::count_record() {
  if (--records_left_ == 0) set_phase(Phase::after);
  if (has_output_failed()) machine_.pause();
}

}  // namespace rex64::trace
