#include "api/relay.hpp"

#include "api/history/recorder.hpp"
#include "api/registers.hpp"
#include "syscalls/describe/call.hpp"
#include "syscalls/describe/values.hpp"

namespace rex64::api {
namespace {

emu::RangeSet set_of(const std::vector<AddressRange>& ranges) {
  std::vector<emu::Range> converted;
  converted.reserve(ranges.size());
  for (const auto [start, end] : ranges) converted.push_back({start, end});
  return emu::RangeSet(std::move(converted));
}

}  // namespace

emu::Interest processor_interest(const Interest& interest) {
  std::vector<AddressRange> breakpoints;
  breakpoints.reserve(interest.breakpoints.size());
  for (const u64 address : interest.breakpoints) breakpoints.push_back({address, address + 1});
  return {interest.every_instruction, set_of(interest.code), set_of(interest.reads), set_of(interest.writes),
          set_of(breakpoints)};
}

Step StepMaker::make(const Moment& at, const emu::ObservedInstruction& instruction) {
  const emu::CpuState& before = instruction.before;
  const emu::CpuState& after = instruction.after;
  accesses_.clear();
  for (const emu::ObservedAccess& access : instruction.accesses)
    accesses_.push_back(std::bit_cast<MemoryAccess>(access));
  changes_.clear();
  if (instruction.facts.uses_other_registers) list_other_changes(before, after, changes_);
  return {.at = at,
          .next_address = after.rip,
          .bytes = instruction.bytes,
          .kind = static_cast<InstructionKind>(instruction.facts.kind),
          .is_complete = instruction.is_complete,
          .before = {before.gpr, before.rflags},
          .after = {after.gpr, after.rflags},
          .other_changes = changes_,
          .accesses = accesses_};
}

const emu::CpuState& live_registers(sys::Task& task) {
  const auto progress = task.kernel.processor().progress();
  return progress ? *progress->cpu : task.cpu;
}

Moment moment_of(sys::Task& task) {
  const auto progress = task.kernel.processor().progress();
  const u64 step = task.kernel.statistics().instructions + (progress ? progress->retired + 1 : 0);
  return {step, task.process.pid, task.tid, live_registers(task).rip};
}

Mapping mapping_of(const emu::Region& region) {
  return {.start = region.range.start,
          .end = region.range.end,
          .readable = region.protection.read,
          .writable = region.protection.write,
          .executable = region.protection.execute,
          .shared = region.is_shared,
          .name = region.name,
          .offset = region.object ? region.offset : 0};
}

Relay::Relay(sys::Kernel& kernel) : kernel_(kernel), running_(kernel.current_task()) {
  kernel_.set_observer(this);
  kernel_.memory().set_observer(this);
}

Relay::~Relay() {
  kernel_.set_observer(nullptr);
  kernel_.memory().set_observer(nullptr);
  kernel_.processor().observe(nullptr, {});
}

void Relay::connect(Observer* observer, const Interest& interest) {
  observer_ = observer;
  interest_ = interest;
  kernel_.processor().observe(observer ? this : nullptr, processor_interest(interest));
}

template <class Event>
void Relay::tell(sys::Task& task, void (Observer::*hear)(const Event&), const Event& event) {
  if constexpr (std::is_same_v<Event, TaskEvent> || std::is_same_v<Event, SignalEvent>) {
    if (recorder_) recorder_->note(task, event);
  }
  if (!observer_) return;
  sys::Task* const outer = std::exchange(subject_, &task);
  (observer_->*hear)(event);
  subject_ = outer;
}

void Relay::tell_write(sys::Task& task, const SystemWrite& write) {
  const auto is_written = [&](AddressRange watched) { return watched.overlaps(write.range); };
  if (std::ranges::any_of(interest_.writes, is_written)) tell(task, &Observer::on_system_write, write);
}

[[gnu::flatten]] void Relay::on_instruction(const emu::ObservedInstruction& instruction) {
  const u64 step = kernel_.statistics().instructions + instruction.number;
  tell(*running_, &Observer::on_step,
       steps_.make({step, running_->process.pid, running_->tid, instruction.before.rip}, instruction));
}

void Relay::on_tick() {
  if (observer_) observer_->on_tick();
}

void Relay::on_breakpoint() { tell(*running_, &Observer::on_breakpoint, moment_of(*running_)); }

void Relay::on_page(const emu::AddressSpace& space, const emu::PageEvent& event) {
  if (!observer_ || (event.kind >= emu::PageEvent::Kind::stack_grown && !interest_.page_touches)) return;
  if (event.kind == emu::PageEvent::Kind::tlb_filled && !interest_.tlb_fills) return;
  // Left out: a space that execve is still filling, and what one process does to another's.
  if (!running_ || !running_->memory || &space != &running_->space()) return;
  PageEvent told{.at = moment_of(*running_),
                 .kind = static_cast<PageEvent::Kind>(event.kind),
                 .range = {event.range.start, event.range.end},
                 .access = static_cast<PageEvent::Access>(event.access)};
  if (running_->call.is_active) told.at.address -= syscall_length;
  if (const emu::Region* const region = space.regions().find(event.range.start)) told.mapping = mapping_of(*region);
  if (event.frame) told.frame = frame_numbers_.try_emplace(event.frame, frame_numbers_.size() + 1).first->second;
  tell(*running_, &Observer::on_page, told);
}

void Relay::on_call_entered(sys::Task& task) {
  if (!observer_ || !interest_.syscalls) return;
  SyscallEvent& call = calls_[&task] = {.at = moment_of(task),
                                        .name = sys::name_of(task.call),
                                        .number = task.call.number,
                                        .words = task.call.arguments,
                                        .arguments = sys::describe_arguments(task)};
  call.at.address -= syscall_length;
  tell(task, &Observer::on_syscall, call);
}

void Relay::on_call_parked(sys::Task& task) {
  const auto call = calls_.find(&task);
  if (call == calls_.end()) return;
  call->second.phase = SyscallEvent::Phase::blocked;
  tell(task, &Observer::on_syscall, call->second);
}

void Relay::on_call_ended(sys::Task& task, i64 result) {
  const auto entry = calls_.extract(&task);
  if (!entry) return;
  SyscallEvent& call = entry.mapped();
  call.phase = SyscallEvent::Phase::returned;
  call.result = result;
  // A call that is to start again has put rip back on its instruction.
  const bool restarts = task.call.is_resumed && task.cpu.rip == call.at.address;
  call.result_text = restarts ? "? (to be restarted)" : sys::describe_result(task.call, result);
  call.error = sys::error_name(result);
  if (!restarts) sys::describe_outputs(task, result, call.arguments);
  tell(task, &Observer::on_syscall, call);
}

void Relay::on_clone(sys::Task& child) {
  const bool is_process = child.tid == child.process.pid;
  tell(child, &Observer::on_task,
       {.at = moment_of(child),
        .kind = is_process ? TaskEvent::Kind::process_started : TaskEvent::Kind::thread_started,
        .creator = running_->tid});
}

void Relay::on_exec(sys::Task& task) {
  tell(task, &Observer::on_task, {.at = moment_of(task), .kind = TaskEvent::Kind::program_started});
}

void Relay::abandon_call(sys::Task& task) {
  const auto entry = calls_.extract(&task);
  if (!entry) return;
  entry.mapped().phase = SyscallEvent::Phase::abandoned;
  entry.mapped().result_text = "?";
  tell(task, &Observer::on_syscall, entry.mapped());
}

void Relay::on_thread_end(sys::Task& task) {
  abandon_call(task);
  tell(task, &Observer::on_task, {.at = moment_of(task), .kind = TaskEvent::Kind::thread_ended});
  if (running_ == &task) running_ = nullptr;
}

void Relay::on_process_end(sys::Task& task, sys::ChildEvent end) {
  abandon_call(task);
  const bool has_exited = end.code == sys::abi::code::child_exited;
  tell(task, &Observer::on_task,
       {.at = moment_of(task),
        .kind = has_exited ? TaskEvent::Kind::exited : TaskEvent::Kind::killed,
        .status = has_exited ? end.status : 0,
        .signal = has_exited ? 0 : end.status});
}

void Relay::on_signal(sys::Task& task, const sys::abi::Siginfo& info, bool is_fault) {
  const bool is_caught = (*task.process.actions)[info.signal].has_handler() && !task.blocked.has(info.signal);
  tell(task, &Observer::on_signal,
       {moment_of(task), info.signal, is_fault, is_caught, sys::describe(info),
        std::bit_cast<decltype(SignalEvent::siginfo)>(info)});
}

}  // namespace rex64::api
