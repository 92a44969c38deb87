// Instructions that ask the processor about itself, call the kernel, or only fault.
#include "emu/isa/integer/forms.hpp"
#include "emu/isa/refuse.hpp"
#include "emu/processor.hpp"
#include "emu/save_area.hpp"

namespace rex64::emu {
namespace {

void set_edx_eax(CarefulMachine& m, u64 value) {
  m.cpu().gpr[rax] = static_cast<u32>(value);
  m.cpu().gpr[rdx] = value >> 32;
}

void identify(CarefulMachine& m, const Decoded& /*instruction*/) {
  auto& gpr = m.cpu().gpr;
  const CpuidResult result = cpuid(m.model(), gpr[rax], gpr[rcx]);
  gpr[rax] = result.eax;
  gpr[rbx] = result.ebx;
  gpr[rcx] = result.ecx;
  gpr[rdx] = result.edx;
}

void read_extended_control(CarefulMachine& m, const Decoded& /*instruction*/) {
  if (static_cast<u32>(m.cpu().gpr[rcx]) != 0) m.raise(Trap::general_protection, Cause::bad_operand);
  set_edx_eax(m, xsave_components(m.model()));
}

void read_timestamp(CarefulMachine& m, const Decoded& /*instruction*/) { set_edx_eax(m, m.surroundings().timestamp()); }

void read_timestamp_and_processor(CarefulMachine& m, const Decoded& instruction) {
  read_timestamp(m, instruction);
  m.cpu().gpr[rcx] = 0;
}

void read_random(CarefulMachine& m, const Decoded& instruction) {
  m.write(instruction, 0, m.surroundings().random());
  m.flags.set_status(flag::carry);
}

void flush_cache_line(CarefulMachine& m, const Decoded& instruction) { m.load_operand<u8>(instruction); }

void system_call(CarefulMachine& m, const Decoded& instruction) {
  m.cpu().gpr[rcx] = instruction.next_address();
  m.cpu().gpr[r11] = m.rflags();
  m.leave(Flow::syscall);
}

template <Trap trap>
void trap_afterwards(CarefulMachine& m, const Decoded& /*instruction*/) {
  m.trap_afterwards(trap);
}

// Linux opens three gates to user mode.
void interrupt(CarefulMachine& m, const Decoded& instruction) {
  constexpr u8 legacy_syscall_gate = 0x80;
  const u8 gate = instruction.immediate;
  if (gate == legacy_syscall_gate) return m.leave(Flow::legacy_syscall);
  if (Trap{gate} == Trap::breakpoint || Trap{gate} == Trap::overflow) return m.trap_afterwards(Trap{gate});
  m.raise(Trap::general_protection, Cause::privileged, gate * 8 + 2);
}

constexpr auto& undefined = plain_exit<refuse<Trap::invalid_opcode, Cause::undefined>>;
constexpr auto& privileged = plain_exit<refuse<Trap::general_protection, Cause::privileged>>;

constexpr Instruction system_instructions[] = {
    {ZYDIS_MNEMONIC_CPUID, plain<identify>},
    {ZYDIS_MNEMONIC_XGETBV, plain<read_extended_control>},
    {ZYDIS_MNEMONIC_RDTSC, plain<read_timestamp>},
    {ZYDIS_MNEMONIC_RDTSCP, plain<read_timestamp_and_processor>},
    {ZYDIS_MNEMONIC_RDRAND, plain<read_random>},
    {ZYDIS_MNEMONIC_CLFLUSH, plain<flush_cache_line>},
    {ZYDIS_MNEMONIC_SYSCALL, plain_exit<system_call>},
    {ZYDIS_MNEMONIC_INT, plain_exit<interrupt>},
    {ZYDIS_MNEMONIC_INT1, plain_exit<trap_afterwards<Trap::debug>>},
    {ZYDIS_MNEMONIC_INT3, plain_exit<trap_afterwards<Trap::breakpoint>>},
    {ZYDIS_MNEMONIC_UD0, undefined},
    {ZYDIS_MNEMONIC_UD1, undefined},
    {ZYDIS_MNEMONIC_UD2, undefined},
    {ZYDIS_MNEMONIC_RSM, undefined},
    {ZYDIS_MNEMONIC_CLI, privileged},
    {ZYDIS_MNEMONIC_STI, privileged},
    {ZYDIS_MNEMONIC_IN, privileged},
    {ZYDIS_MNEMONIC_INSB, privileged},
    {ZYDIS_MNEMONIC_INSW, privileged},
    {ZYDIS_MNEMONIC_INSD, privileged},
    {ZYDIS_MNEMONIC_OUT, privileged},
    {ZYDIS_MNEMONIC_OUTSB, privileged},
    {ZYDIS_MNEMONIC_OUTSW, privileged},
    {ZYDIS_MNEMONIC_OUTSD, privileged},
    {ZYDIS_MNEMONIC_RDPMC, privileged},
    {ZYDIS_MNEMONIC_LGDT, privileged},
};

}  // namespace

void add_system_instructions(Catalog& catalog) { catalog.add(system_instructions); }

}  // namespace rex64::emu
