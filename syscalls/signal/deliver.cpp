// What a signal does to the thread that takes it, and which signal each fault becomes.
#include "syscalls/kernel.hpp"
#include "syscalls/process/lifecycle.hpp"
#include "syscalls/signal/frame.hpp"
#include "syscalls/signal/signals.hpp"

namespace rex64::sys {
namespace {

using abi::SignalSet;
using emu::Trap;

constexpr auto fault_signals =
    SignalSet::of({abi::sigsegv, abi::sigbus, abi::sigill, abi::sigtrap, abi::sigfpe, abi::sigsys});
constexpr u64 syscall_length = 2;  // Of both SYSCALL and INT 0x80.

SignalSet with_handlers(const Process& process, SignalSet signals) {
  SignalSet handled;
  for (const abi::Signal signal : signals) {
    if ((*process.actions)[signal].has_handler()) handled.add(signal);
  }
  return handled;
}

SignalSet deliverable(const Task& task) {
  const SignalSet signals = task.pending_signals() - task.blocked;
  const bool defers_handlers = task.call.is_active && task.call.on_signal == OnSignal::keep_waiting;
  return defers_handlers ? signals - with_handlers(task.process, signals) : signals;
}

void interrupt_call(Task& task, const abi::Sigaction& action) {
  const OnSignal rule = task.call.on_signal;
  if (rule == OnSignal::restart || (rule == OnSignal::restart_if_asked && action.has(abi::ActionFlag::restart))) {
    task.cpu.rip -= syscall_length;
    task.end_call(task.call.number);
  } else {
    task.end_call(-static_cast<i64>(Errno::eintr));
  }
}

// False if there is no room for the frame.
bool run_handler(Task& task, const abi::Siginfo& info) {
  abi::Sigaction& installed = (*task.process.actions)[info.signal];
  const abi::Sigaction action = installed;
  if (action.has(abi::ActionFlag::reset_handler)) installed.handler = abi::Sigaction::by_default;
  const SignalSet mask_on_return = std::exchange(task.mask_after_call, std::nullopt).value_or(task.blocked);
  if (task.call.is_active) interrupt_call(task, action);
  if (!enter_handler(task, info, action, mask_on_return)) return false;
  SignalSet mask = task.blocked | action.mask;
  if (!action.has(abi::ActionFlag::no_defer)) mask.add(info.signal);
  set_signal_mask(task, mask);
  return true;
}

void stop_process(Task& task, abi::Signal signal) {
  // Nobody would continue an orphaned group.
  if (signal != abi::sigstop && task.kernel.is_orphaned_group(task.process.group)) return;
  task.process.is_stopped = true;
  task.kernel.scheduler().suspend(task, Task::State::stopped);
  notify_parent(task.kernel, task.process, {abi::code::child_stopped, signal});
}

// `exceptions` has the unmasked ones that were raised, as the low bits of MXCSR and of the x87 status word do.
i32 float_code(u32 exceptions) {
  if (exceptions & 0x01) return abi::code::float_invalid;
  if (exceptions & 0x04) return abi::code::float_divide;
  if (exceptions & 0x08) return abi::code::float_overflow;
  if (exceptions & 0x12) return abi::code::float_underflow;
  return abi::code::float_inexact;
}

abi::Siginfo signal_for(const emu::Fault& fault, const emu::CpuState& cpu) {
  using namespace abi;
  switch (fault.trap) {
    case Trap::divide_error:
      return Siginfo::at_address(sigfpe, code::integer_divide, cpu.rip);
    case Trap::debug:
      return Siginfo::at_address(sigtrap, fault.cause == emu::Cause::single_step ? code::trace : code::breakpoint,
                                 cpu.rip);
    case Trap::breakpoint:
      return Siginfo::from_kernel(sigtrap);
    case Trap::invalid_opcode:
      return Siginfo::at_address(sigill, code::illegal_operand, cpu.rip);
    case Trap::stack_segment:
      return Siginfo::from_kernel(sigbus);
    case Trap::page_fault:
      if (fault.cause == emu::Cause::past_end_of_file) {
        return Siginfo::at_address(sigbus, code::no_such_address, fault.address);
      }
      return Siginfo::at_address(sigsegv, fault.cause == emu::Cause::forbidden ? code::forbidden : code::unmapped,
                                 fault.address);
    case Trap::x87_exception:
      return Siginfo::at_address(sigfpe, float_code(cpu.x87.status & ~cpu.x87.control), cpu.rip);
    case Trap::simd_exception:
      return Siginfo::at_address(sigfpe, float_code(cpu.mxcsr & ~(cpu.mxcsr >> 7)), cpu.rip);
    case Trap::alignment_check:
      return Siginfo::at_address(sigbus, code::misaligned, 0);
    case Trap::overflow:
    case Trap::general_protection:
      break;
  }
  return Siginfo::from_kernel(sigsegv);
}

Crash describe_crash(Task& task, const emu::Fault& fault, abi::Signal signal) {
  constexpr std::size_t longest_instruction = 15;
  Crash crash{task.process.pid, task.process.name, signal, fault, task.cpu, task.cpu.rip};
  if (fault.trap == Trap::breakpoint) {
    constexpr u8 int3 = 0xcc;
    crash.instruction_address -= task.space().load<u8>(task.cpu.rip - 1) == int3 ? 1 : 2;
  }
  crash.code.resize(longest_instruction);
  crash.code.resize(task.space().read(crash.instruction_address, crash.code));
  crash.memory = task.memory;
  return crash;
}

void act_on_fault(Task& task, const emu::Fault& fault, const abi::Siginfo& info) {
  if (!task.blocked.has(info.signal) && (*task.process.actions)[info.signal].has_handler()) {
    const bool is_trap = fault.trap == Trap::debug || fault.trap == Trap::breakpoint || fault.trap == Trap::overflow;
    if (!is_trap) task.cpu.rflags |= emu::flag::resume;
    if (run_handler(task, info)) return;
    task.cpu.rflags &= ~emu::flag::resume;
    if (info.signal != abi::sigsegv) return force_signal(task, abi::Siginfo::from_kernel(abi::sigsegv));
  }
  exit_process(task, {abi::code::child_killed, info.signal}, describe_crash(task, fault, info.signal));
}

}  // namespace

bool Task::is_interrupted() const {
  return is_signalled && !with_handlers(process, pending_signals() - blocked).is_empty();
}

std::optional<abi::Siginfo> take_signal(Task& task, SignalSet wanted) {
  for (PendingSignals* pending : {&task.pending, &task.process.pending}) {
    const SignalSet signals = pending->set() & wanted;
    if (signals.is_empty()) continue;
    const SignalSet faults = signals & fault_signals;
    const abi::Siginfo info = pending->take((faults.is_empty() ? signals : faults).lowest());
    if (info.code == abi::code::timer) task.process.timers.note_delivery(info);
    return info;
  }
  return std::nullopt;
}

void deliver_signals(Task& task) {
  Process& process = task.process;
  if (process.pending.set().has(abi::sigkill)) return exit_process(task, {abi::code::child_killed, abi::sigkill});
  while (task.state == Task::State::runnable) {
    const auto info = take_signal(task, deliverable(task));
    if (!info) {
      task.is_signalled = task.has_signal();
      if (!task.call.is_active) restore_mask_after_call(task);
      return;
    }
    const auto screened = task.kernel.interception().screen(task, {task.tid, *info});
    if (!screened) return;
    if (screened->fault) return act_on_fault(task, *screened->fault, *info);
    abi::Sigaction& action = (*process.actions)[info->signal];
    if (action.has_handler()) {
      if (run_handler(task, *info)) continue;
      if (info->signal == abi::sigsegv) action.handler = abi::Sigaction::by_default;
      force_signal(task, abi::Siginfo::from_kernel(abi::sigsegv));
    } else if (is_ignored(process, info->signal)) {
      continue;
    } else if (stop_signals.has(info->signal)) {
      stop_process(task, info->signal);
    } else if (info->signal == abi::sigabrt && info->code == abi::code::tkill && info->pid == process.pid) {
      exit_process(task, {abi::code::child_killed, abi::sigabrt}, describe_crash(task, {}, abi::sigabrt));
    } else {
      exit_process(task, {abi::code::child_killed, info->signal});
    }
  }
}

void handle_fault(Task& task, const emu::Fault& fault) {
  const u64 last_page_fault = task.last_fault.address;
  task.last_fault = fault;
  if (fault.trap != Trap::page_fault) task.last_fault.address = last_page_fault;

  const abi::Siginfo info = signal_for(fault, task.cpu);
  if (task.kernel.interception().screen(task, {task.tid, info, fault})) act_on_fault(task, fault, info);
}

}  // namespace rex64::sys
