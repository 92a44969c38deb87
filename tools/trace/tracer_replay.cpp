// The part of the tracer that follows a stretch of a recorded run.
#include <algorithm>

#include "tracer.hpp"

namespace rex64::trace {

void Tracer::join(History& history, SyscallNames syscall_names) {
  history_ = &history;
  syscall_names_ = std::move(syscall_names);
  phase_ = Phase::showing;
  const int current = machine_.now().tid;
  for (const rex64::Thread& thread : machine_.threads()) {
    machine_.select_thread(thread.tid);
    turn_to(machine_.now());
    take_up_frames(machine_.backtrace());
  }
  machine_.select_thread(current);
  turn_to(machine_.now());
}

void Tracer::take_up_frames(const Backtrace& backtrace) {
  std::vector<Frame> frames;
  for (const StackFrame& found : backtrace.frames) {
    if (found.is_guess) break;
    const u64 code = found.address - (found.depth > 0);
    const u64 function = names_.symbol_around(code).value_or(AddressRange{code, code}).start;
    if (found.return_slot == 0) continue;
    Frame frame{.function = function, .slot = found.return_slot, .return_address = word_at(found.return_slot)};
    frame.is_shown = views_.calls && (is_own(function) || is_own(frame.return_address - 1));
    thread_->shown_frames += frame.is_shown;
    frames.push_back(frame);
  }
  std::ranges::reverse(frames);
  thread_->calls.take_up(std::move(frames), machine_.now().address);
}

void Tracer::replay(u64 steps) {
  if (!history_->is_in_past()) return;
  update_interest();
  machine_.run_for(steps);
  explain_origin();
  machine_.observe(nullptr);
}

// What a syscall has done to the mappings and to the stack shows at the thread's next instruction.
void Tracer::follow_replayed_syscalls(const Step& step) {
  const auto next = step.kind == InstructionKind::syscall ? std::optional(step.at) : std::nullopt;
  const auto call = std::exchange(thread_->replayed_syscall, next);
  if (!call) return;
  refresh_names();
  if (!settings_.explains) return;
  thread_->explanation.check_syscall({.at = *call, .name = syscall_names_(call->step)}, thread_->calls.frames(),
                                     machine_);
}

}  // namespace rex64::trace
