#include "call_stack.hpp"

#include <algorithm>

namespace rex64::trace {
namespace {

using Entry = CallStack::Listener::Entry;

// mov %fs:0x28, REGISTER
bool reads_canary(std::span<const u8> bytes) {
  return bytes.size() == 9 && bytes[0] == 0x64 && bytes[2] == 0x8b && bytes[4] == 0x25 && bytes[5] == 0x28;
}

// The register's number, or -1 for another instruction.
int pushed_register(std::span<const u8> bytes) {
  const bool is_high = bytes.size() == 2 && bytes[0] == 0x41;
  if ((bytes.size() != 1 && !is_high) || (bytes.back() & 0xf8) != 0x50) return -1;
  return (bytes.back() & 7) + (is_high ? 8 : 0);
}

}  // namespace

void CallStack::enter(const Frame& frame, const Moment& at, const Step::State& state, Listener& listener) {
  listener.on_enter(frames_.emplace_back(frame), at, state);
}

void CallStack::leave(Ending ending, const Moment& at, const Step::State& state, Listener& listener) {
  listener.on_leave(frames_.back(), ending, at, state);
  frames_.pop_back();
}

void CallStack::arrive_unexpectedly(const Step& step, Listener& listener) {
  const u64 address = step.at.address;
  const u64 rsp = step.before.gpr[gpr::rsp];
  if (std::exchange(program_entry_, 0) == address) {
    return enter({.function = address, .slot = rsp, .is_outermost = true}, step.at, step.before, listener);
  }
  // A handler may run on another stack, so its rsp says nothing of the frames that it interrupts.
  const bool is_resumed = address == interrupted_at_;
  if (!std::exchange(expects_handler_, false) || is_resumed) {
    const bool starts_function = !is_resumed && listener.entry_at(address) >= Entry::function;
    while (has_frame_below(frames_, rsp + starts_function)) {
      const bool has_returned = frames_.back().return_address == address;
      leave(has_returned      ? Ending::returned
            : starts_function ? Ending::unseen
                              : Ending::unwound,
            step.at, step.before, listener);
      if (has_returned) return;
    }
    if (is_resumed) interrupted_at_ = 0;
    if (!starts_function) return;
  }
  enter({.function = address, .slot = rsp, .return_address = listener.word_at(rsp)}, step.at, step.before, listener);
}

void CallStack::follow(const Step& step, Listener& listener) {
  expected_ = step.next_address;
  const u64 rsp = step.after.gpr[gpr::rsp];
  switch (step.kind) {
    case InstructionKind::call:
      while (has_frame_below(frames_, rsp + 1)) leave(Ending::unwound, step.at, step.before, listener);
      return enter({.function = step.next_address, .slot = rsp, .return_address = step.at.address + step.bytes.size()},
                   step.at, step.after, listener);
    case InstructionKind::ret:
      return follow_return(step, listener);
    case InstructionKind::jump:
      if (step.next_address != step.at.address + step.bytes.size()) follow_jump(step, listener);
      return;
    default:
      if (!step.accesses.empty() && !frames_.empty()) note_writes(step);
  }
}

void CallStack::note_writes(const Step& step) {
  Frame& frame = frames_.back();
  const MemoryAccess& access = step.accesses.back();
  if (reads_canary(step.bytes)) canary_ = word_in(access.value);
  if (!access.is_write || access.address >= frame.slot || access.address + red_zone < step.after.gpr[gpr::rsp]) return;

  frame.lowest = std::min(frame.lowest, access.address);
  if (canary_ != 0 && access.size == sizeof canary_ && word_in(access.value) == canary_) {
    if (frame.canary_slot == 0) {
      frame.canary_slot = access.address;
      frame.canary = canary_;
    }
    canary_ = 0;
  }
  // NOLINTNEXTLINE(readability-qualified-auto): it is no pointer in libc++.
  const auto saved = std::ranges::find(callee_saved, pushed_register(step.bytes));
  if (saved == callee_saved.end() || frame.is_outermost) return;
  u64& place = frame.saved_at[saved - callee_saved.begin()];
  if (place == 0) place = access.address;
}

void CallStack::follow_jump(const Step& step, Listener& listener) {
  const u64 rsp = step.after.gpr[gpr::rsp];
  while (has_frame_below(frames_, rsp)) leave(Ending::unwound, step.at, step.after, listener);
  const Frame* const current = frames_.empty() ? nullptr : &frames_.back();
  if (current && current->function == step.next_address) return;
  const Entry target = listener.entry_at(step.next_address);
  if (target == Entry::none) return;

  Frame next{.function = step.next_address, .slot = rsp};
  if (current && current->slot == rsp) {
    if (listener.entry_at(current->function) == Entry::stub && target != Entry::chosen) return;
    next.return_address = current->return_address;
    next.is_outermost = current->is_outermost;
    next.is_tail_called = true;
    next.is_chosen = current->is_chosen;
    leave(Ending::tail_call, step.at, step.after, listener);
  } else if (target == Entry::chosen) {
    next.return_address = listener.word_at(rsp);
  } else {
    return;
  }
  enter(next, step.at, step.after, listener);
}

void CallStack::follow_return(const Step& step, Listener& listener) {
  const auto unwind = [&] { leave(Ending::unwound, step.at, step.before, listener); };
  if (unwind_for_return(frames_, step.before.gpr[gpr::rsp], unwind))
    leave(Ending::returned, step.at, step.after, listener);
}

}  // namespace rex64::trace
