// Builds signal frames, returns from them, and keeps the alternate stack.
#include "syscalls/signal/frame.hpp"

#include <cstring>

#include "emu/save_area.hpp"
#include "syscalls/abi/signal_frame.hpp"
#include "syscalls/kernel.hpp"
#include "syscalls/signal/signals.hpp"
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

using namespace emu;
using abi::SignalStack;
using abi::XsaveDescription;

constexpr u64 red_zone = 128;
constexpr u64 save_area_alignment = 64;
constexpr Gpr saved_order[] = {r8, r9, r10, r11, r12, r13, r14, r15, rdi, rsi, rbp, rbx, rdx, rax, rcx, rsp};

struct SaveArea {
  std::array<u8, xsave_area_size> bytes{};
  u32 end_marker = XsaveDescription::end_marker;

  std::span<u8, fxsave_area_size> legacy_part() { return std::span{bytes}.first<fxsave_area_size>(); }
};

u64 components_of(const Task& task) { return xsave_components(task.kernel.options().cpu); }

bool is_within(const SignalStack& stack, u64 pointer) {
  return pointer > stack.base && pointer - stack.base <= stack.size;
}

bool is_on_signal_stack(const Task& task, u64 pointer) {
  return !(task.signal_stack.flags & SignalStack::auto_disarm) && is_within(task.signal_stack, pointer);
}

Result<> set_signal_stack(Task& task, SignalStack stack) {
  if (is_on_signal_stack(task, task.cpu.gpr[rsp])) return Errno::eperm;
  const u32 mode = stack.flags & ~SignalStack::auto_disarm;
  if (mode > SignalStack::disabled) return Errno::einval;
  if (mode != SignalStack::disabled && stack.size < SignalStack::minimum_size) return Errno::enomem;
  task.signal_stack = mode == SignalStack::disabled ? SignalStack{.flags = stack.flags} : stack;
  return {};
}

bool save_float_state(Task& task, u64 address) {
  SaveArea area;
  const u64 components = components_of(task);
  if (!components) {
    fxsave(task.cpu, area.legacy_part());
    return task.space().write(address, area.legacy_part()) == fxsave_area_size;
  }
  xsave(task.cpu, area.bytes, components);
  area.bytes[fxsave_area_size] |= component::x87 | component::sse;  // So that a handler's edits to them count.
  const XsaveDescription description{
      .size_with_end_marker = sizeof area, .components = components, .size = xsave_area_size};
  std::memcpy(&area.bytes[XsaveDescription::offset], &description, sizeof description);
  return task.space().store(address, area);
}

void reset_float_state(CpuState& cpu) {
  const CpuState fresh;
  cpu.x87 = fresh.x87;
  cpu.ymm = fresh.ymm;
  cpu.mxcsr = fresh.mxcsr;
}

bool restore_float_state(Task& task, u64 address) {
  reset_float_state(task.cpu);
  if (address == 0) return true;
  const auto description = task.space().load<XsaveDescription>(address + XsaveDescription::offset);
  if (!description) return false;
  if (components_of(task) && description->marker == XsaveDescription::start_marker &&
      description->size == xsave_area_size) {
    const auto area = task.space().load<SaveArea>(address);
    if (!area) return false;
    if (area->end_marker == XsaveDescription::end_marker) {
      return address % save_area_alignment == 0 &&
             xrstor(task.cpu, area->bytes, description->components & components_of(task));
    }
  }
  const auto area = task.space().load<std::array<u8, fxsave_area_size>>(address);
  return area && address % 16 == 0 && fxrstor(task.cpu, *area);
}

abi::Sigcontext capture_registers(const Task& task) {
  const CpuState& cpu = task.cpu;
  abi::Sigcontext context{.rip = cpu.rip,
                          .rflags = cpu.rflags,
                          .cs = cpu.selectors[static_cast<int>(Segment::cs)],
                          .ss = cpu.selectors[static_cast<int>(Segment::ss)],
                          .error_code = task.last_fault.error_code,
                          .trap = static_cast<u64>(task.last_fault.trap),
                          .fault_address = task.last_fault.address};
  for (std::size_t i = 0; i < context.registers.size(); ++i) context.registers[i] = cpu.gpr[saved_order[i]];
  return context;
}

SysResult sys_rt_sigreturn(Task& task) {
  CpuState& cpu = task.cpu;
  if (const auto saved = task.space().load<abi::Ucontext>(cpu.gpr[rsp])) {
    const abi::Sigcontext& context = saved->context;
    set_signal_mask(task, saved->mask);
    for (std::size_t i = 0; i < context.registers.size(); ++i) cpu.gpr[saved_order[i]] = context.registers[i];
    cpu.rip = context.rip;
    constexpr u32 restorable = flag::user_writable & ~(flag::nested_task | flag::identification);
    cpu.rflags = (cpu.rflags & ~restorable) | (context.rflags & restorable);
    std::ignore = set_signal_stack(task, saved->stack);  // Linux does not mind a bad one here either.
    if (restore_float_state(task, context.save_area)) return cpu.gpr[rax];
  }
  force_signal(task, abi::Siginfo::from_kernel(abi::sigsegv));
  return 0;
}

SysResult sys_sigaltstack(Task& task, In<SignalStack> stack, Out<SignalStack> old_stack) {
  SignalStack old = task.signal_stack;
  old.flags &= SignalStack::auto_disarm;
  if (old.size == 0) old.flags |= SignalStack::disabled;
  if (is_on_signal_stack(task, task.cpu.gpr[rsp])) old.flags |= SignalStack::in_use;
  if (const auto wanted = REX64_TRY(stack.load_unless_null())) REX64_TRY(set_signal_stack(task, *wanted));
  return old_stack.store_unless_null(old);
}

constexpr Syscall signal_frame_rows[] = {
    row<sys_rt_sigreturn>(15, "rt_sigreturn").except("It cannot return to a 32-bit code segment."),
    row<sys_sigaltstack>(131, "sigaltstack"),
};

}  // namespace

bool enter_handler(Task& task, const abi::Siginfo& info, const abi::Sigaction& action, abi::SignalSet mask) {
  if (!action.has(abi::ActionFlag::restorer)) return false;
  CpuState& cpu = task.cpu;
  const SignalStack stack = task.signal_stack;
  const bool is_nested = is_on_signal_stack(task, cpu.gpr[rsp]);
  const bool changes_stack = action.has(abi::ActionFlag::on_stack) && stack.size != 0 && !is_nested;
  const u64 top = changes_stack ? stack.base + stack.size : cpu.gpr[rsp] - red_zone;

  const u64 area_size = components_of(task) ? sizeof(SaveArea) : fxsave_area_size;
  const u64 save_area = (top - area_size) & -save_area_alignment;
  const u64 address = ((save_area - sizeof(abi::SignalFrame)) & -u64{16}) - 8;  // Aligned as after a call.
  if ((is_nested || changes_stack) && !is_within(stack, address)) return false;

  abi::SignalFrame frame{.return_address = action.restorer, .info = info};
  frame.ucontext = {.flags = abi::Ucontext::restores_ss | (components_of(task) ? abi::Ucontext::has_xsave_area : 0),
                    .stack = stack,
                    .context = capture_registers(task),
                    .mask = mask};
  frame.ucontext.context.old_mask = mask.bits;
  frame.ucontext.context.save_area = save_area;
  if (!save_float_state(task, save_area) || !task.space().store(address, frame)) return false;

  if (stack.flags & SignalStack::auto_disarm) task.signal_stack = {};
  cpu.rip = action.handler;
  cpu.gpr[rsp] = address;
  cpu.gpr[rdi] = info.signal;
  cpu.gpr[rsi] = address + offsetof(abi::SignalFrame, info);
  cpu.gpr[rdx] = address + offsetof(abi::SignalFrame, ucontext);
  cpu.gpr[rax] = 0;
  cpu.rflags &= ~(flag::direction | flag::trap | flag::resume);
  reset_float_state(cpu);
  return true;
}

Syscalls signal_frame_syscalls() { return signal_frame_rows; }

}  // namespace rex64::sys
