// The run loop: gives threads their turns, and serves whatever stops the processor.
#include "syscalls/kernel.hpp"

#include "syscalls/files/files.hpp"
#include "syscalls/ipc/objects.hpp"
#include "syscalls/legacy.hpp"
#include "syscalls/memory/bookkeeping.hpp"
#include "syscalls/process/lifecycle.hpp"
#include "syscalls/recorder.hpp"
#include "syscalls/signal/signals.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

// A syscall uses up part of a turn, and can take long, so that a run of them must not keep timers waiting.
constexpr u64 instructions_per_call = 500;
constexpr u64 calls_per_look_outside = 32;
constexpr u64 calls_per_memory_check = 1024;
constexpr Nanoseconds poll_interval = millisecond;

// A guest can try any number, and the statistics must not grow without bound.
constexpr std::size_t most_unsupported_numbers = 1024;

}  // namespace

Kernel::Kernel(host::Host& host, Options options)
    : host_(host),
      options_(std::move(options)),
      starting_state_(host.starting_state()),
      memory_(options_.max_memory),
      processor_(memory_, *this, options_.cpu, options_.engine),
      ipc_(std::make_shared<IpcObjects>()),
      table_(starting_state_.pid),
      acting_as_(std::make_shared<host::Credentials>(starting_state_.credentials)) {
  files_ = make_file_layer(*this);
}

Kernel::~Kernel() { close_all_files(*this); }

std::optional<ExecError> Kernel::start(const std::string& path, std::vector<std::string> arguments,
                                       std::vector<std::string> environment) {
  Task* const earlier = find_task(starting_state_.pid);
  Task& task = earlier ? *earlier : make_first_task(*this, acting_as_);
  if (!task.descriptors || !task.fs) {
    if (const Result<> inherited = inherit_files(task); !inherited) {
      return ExecError{.error = inherited.error(), .is_before_program = true};
    }
  }
  auto error = execute(task, {.path = path, .needs_execute_bit = false}, std::move(arguments), std::move(environment));
  if (error) return error;
  scheduler_.add(task);
  if (!options_.is_deterministic) end_time_ = later(now(), options_.timeout);
  return std::nullopt;
}

void Kernel::pause() {
  is_pausing_ = true;
  processor_.interrupt();
}

Outcome Kernel::run(u64 budget) {
  is_pausing_ = false;
  try {
    return run_threads(budget);
  } catch (const std::bad_alloc&) {
    reach_limit(Limit::memory);
    return *report_;
  }
}

Outcome Kernel::run_threads(u64 budget) {
  while (!report_) {
    if (Task* const task = scheduler_.current()) {
      if (budget == 0 || is_pausing_) return {Outcome::Kind::budget};
      if (recorder_) recorder_->before_work(*task);
      budget -= advance(*task, budget);
      if (recorder_) recorder_->after_work();
      table_.free_dead_tasks();
      continue;
    }
    if (!has_living_processes()) return {Outcome::Kind::finished};
    attend_to_outside();
    if (!report_ && !scheduler_.current()) return {Outcome::Kind::waiting};
  }
  return report_->kind == Outcome::Kind::limit ? *report_ : *std::exchange(report_, std::nullopt);
}

// Does the next thing that the thread has to do, and returns how many instructions that took.
u64 Kernel::advance(Task& task, u64 budget) {
  if (task.tid != last_run_) switch_to(task);
  if (task.call.is_active && !task.process.pending.set().has(abi::sigkill)) {
    run_call(task);
    return 0;
  }
  if (task.is_signalled || task.call.is_active) {
    deliver_signals(task);
    return 0;
  }
  if (scheduler_.rest_of_turn() == 0) {
    charge_cpu_time();
    attend_to_outside();
    scheduler_.end_turn();
    return 0;
  }
  const u64 allowance = options_.max_instructions - statistics_.instructions;
  if (allowance == 0) {
    reach_limit(Limit::instructions);
    return 0;
  }

  const u64 granted = std::min({budget, allowance, scheduler_.rest_of_turn()});
  const emu::Stop stop = recorder_ ? recorder_->run(task, granted) : processor_.run(task.cpu, task.space(), granted);
  statistics_.instructions += stop.retired;
  scheduler_.spend(stop.retired);
  switch (stop.reason) {
    case emu::Stop::Reason::budget:
      if (stop.is_resting) {
        // An observer can move a rest, so it must not change when a deterministic machine's timers go off.
        options_.is_deterministic ? heed_outsiders(now()) : attend_to_outside();
      } else if (stop.retired < granted && !is_pausing_) {
        scheduler_.spend(Scheduler::turn_length);  // A long string instruction has paused.
      }
      break;
    case emu::Stop::Reason::syscall:
      enter_call(task, Convention::x86_64);
      break;
    case emu::Stop::Reason::legacy_syscall:
      enter_call(task, Convention::i386);
      break;
    case emu::Stop::Reason::fault:
      scheduler_.spend(instructions_per_call);
      if (!serve_vsyscall(task, stop.fault)) handle_fault(task, stop.fault);
      break;
  }
  return stop.retired;
}

void Kernel::switch_to(Task& task) {
  charge_cpu_time();
  last_run_ = task.tid;
  if (observer_) observer_->on_switch(task);
  // The host agreed to these credentials when they were set, and running on with another user's would not be safe.
  if (!act_as(task.credentials)) force_signal(task, abi::Siginfo::from_kernel(abi::sigkill));
}

void Kernel::enter_call(Task& task, Convention convention) {
  using namespace emu;
  const auto& r = task.cpu.gpr;
  task.call = {.number = static_cast<u32>(r[rax]), .convention = convention, .is_active = true};
  if (convention == Convention::x86_64) {
    task.call.arguments = {r[rdi], r[rsi], r[rdx], r[r10], r[r8], r[r9]};
  } else {
    task.call.arguments = {r[rbx], r[rcx], r[rdx], r[rsi], r[rdi], r[rbp]};
    for (u64& argument : task.call.arguments) argument = static_cast<u32>(argument);
  }
  ++statistics_.syscalls;
  scheduler_.spend(instructions_per_call);
  if (observer_) observer_->on_call_entered(task);
  run_call(task);
}

void Kernel::run_call(Task& task) {
  Call& call = task.call;
  call.ticket = ++calls_run_;
  const u64 processes_before = statistics_.processes;
  const Syscall* const syscall = find_syscall(call.convention, call.number);
  if (!syscall || !syscall->handler) {
    auto& counts = statistics_.unsupported_syscalls;
    const u64 key = call.number + (call.convention == Convention::i386 ? u64{1} << 32 : 0);
    if (counts.size() < most_unsupported_numbers || counts.contains(key)) ++counts[key];
    task.end_call(SysResult{Errno::enosys}.value());
  } else if (const SysResult result = syscall->handler(task); result.is_parked()) {
    if (observer_ && !call.is_resumed) observer_->on_call_parked(task);
    call.is_resumed = true;
    if (task.is_signalled) deliver_signals(task);
    if (task.is_signalled && is_pausing_) return;  // A debugger has withheld a signal, and more may be pending.
    if (call.is_active && task.state == Task::State::runnable) scheduler_.suspend(task, Task::State::parked);
  } else if (task.state != Task::State::dead) {
    task.end_call(result.value());
  }
  if (calls_run_ % calls_per_look_outside == 0) attend_to_outside();
  const bool is_check_due = calls_run_ % calls_per_memory_check == 0 || statistics_.processes != processes_before;
  if (is_check_due && !report_ && exceeds_memory_limit(*this)) reach_limit(Limit::memory);
}

void Kernel::heed_outsiders(Nanoseconds time) {
  if (observer_) observer_->on_tick();
  if ((time >= end_time_ || host_.is_out_of_time()) && !report_) reach_limit(Limit::time);
  outside_signals_.forward(*this, time);
}

void Kernel::attend_to_outside() {
  const Nanoseconds time = now();
  while (const auto alarm = scheduler_.take_due_alarm(time)) {
    if (alarm->timer) {
      expire_timer(*this, *find_process(alarm->owner), *alarm->timer, time);
    } else {
      scheduler_.wake(*find_task(alarm->owner));
    }
  }
  heed_outsiders(time);
  if (time >= next_poll_) {
    next_poll_ = time + poll_interval;
    poll_host(*this, 0);
  }
}

void Kernel::wait(Nanoseconds longest) {
  if (report_ || scheduler_.current() || !has_living_processes() || outside_signals_.stop_if_idle(*this)) return;
  const Nanoseconds until = std::min(scheduler_.next_alarm(), end_time_);
  poll_host(*this, until == never ? longest : std::clamp<Nanoseconds>(until - now(), 0, longest));
}

Task* Kernel::current_task() {
  if (Task* const task = scheduler_.current()) return task;
  if (Task* const task = find_task(last_run_)) return task;
  for (const auto& [pid, process] : processes()) {
    if (!process.is_zombie()) return find_task(*process.threads.begin());
  }
  return nullptr;
}

void Kernel::report_first_process(Outcome end) {
  has_first_ended_ = true;
  if (end.kind == Outcome::Kind::killed) outside_signals_.spread_fatal(*this, end.signal);
  if (!report_) report_ = std::move(end);
}

void Kernel::reach_limit(Limit limit) { report_ = Outcome{.kind = Outcome::Kind::limit, .limit = limit}; }

std::shared_ptr<Memory> Kernel::make_memory(std::unique_ptr<emu::AddressSpace> space, const Layout& layout) {
  return std::make_shared<Memory>(Memory{layout, std::move(space), ++memories_made_});
}

Result<> Kernel::act_as(const std::shared_ptr<const host::Credentials>& credentials) {
  if (credentials == acting_as_) return {};
  if (*credentials != *acting_as_) REX64_TRY(host_.act_as(*credentials));
  acting_as_ = credentials;
  return {};
}

void Kernel::charge_cpu_time() {
  const Nanoseconds time = host_.now(host::Clock::processor);
  const Nanoseconds used = time - std::exchange(charged_until_, time);
  Task* const task = find_task(last_run_);
  if (!task) return;
  task->cpu_time += used;
  Usage& usage = task->process.usage;
  usage.cpu_time += used;
  usage.peak_pages = std::max(usage.peak_pages, task->space().pages().present_pages());
  check_cpu_timers(*this, task->process);
}

Nanoseconds Kernel::busy_time() const {
  const auto progress = processor_.progress();
  const u64 instructions = statistics_.instructions + (progress ? progress->retired : 0);
  return static_cast<Nanoseconds>(instructions + statistics_.syscalls * instructions_per_call);
}

u64 Kernel::random() {
  std::array<u8, sizeof(u64)> bytes{};
  host_.fill_random(bytes);
  return sensed(std::bit_cast<u64>(bytes));
}

u64 Kernel::sensed(u64 value) {
  if (recorder_) recorder_->on_sensed(value);
  return value;
}

}  // namespace rex64::sys
