// Converts between the processor's state and the public Registers.
#include "api/registers.hpp"

#include <cstring>

namespace rex64::api {
namespace {

// In the order of their encodings.
constexpr u64 Registers::* general_registers[] = {
    &Registers::rax, &Registers::rcx, &Registers::rdx, &Registers::rbx, &Registers::rsp, &Registers::rbp,
    &Registers::rsi, &Registers::rdi, &Registers::r8,  &Registers::r9,  &Registers::r10, &Registers::r11,
    &Registers::r12, &Registers::r13, &Registers::r14, &Registers::r15,
};

constexpr u32 top_shift = 11;  // Of the x87 status word's TOP field.
constexpr u32 mxcsr_bits = 0xffff;

}  // namespace

Registers read_registers(const emu::CpuState& cpu) {
  Registers registers;
  for (std::size_t i = 0; i < cpu.gpr.size(); ++i) registers.*general_registers[i] = cpu.gpr[i];
  registers.rip = cpu.rip;
  registers.rflags = cpu.rflags;
  registers.fs_base = cpu.fs_base;
  registers.gs_base = cpu.gs_base;

  for (std::size_t i = 0; i < cpu.ymm.size(); ++i) registers.ymm[i] = cpu.ymm[i].bytes;
  registers.mxcsr = cpu.mxcsr;

  for (std::size_t i = 0; i < registers.st.size(); ++i) {
    std::memcpy(registers.st[i].data(), &cpu.x87.registers[(cpu.x87.top + i) % 8], registers.st[i].size());
  }
  registers.x87_control = cpu.x87.control;
  registers.x87_status = cpu.x87.status | cpu.x87.top << top_shift;
  registers.x87_tags = cpu.x87.occupied;
  return registers;
}

void write_registers(emu::CpuState& cpu, const Registers& registers) {
  for (std::size_t i = 0; i < cpu.gpr.size(); ++i) cpu.gpr[i] = registers.*general_registers[i];
  cpu.rip = registers.rip;
  cpu.rflags = (cpu.rflags & ~emu::flag::user_writable) | (registers.rflags & emu::flag::user_writable);
  cpu.fs_base = registers.fs_base;
  cpu.gs_base = registers.gs_base;

  for (std::size_t i = 0; i < cpu.ymm.size(); ++i) cpu.ymm[i].bytes = registers.ymm[i];
  cpu.mxcsr = registers.mxcsr & mxcsr_bits;

  cpu.x87.control = registers.x87_control;
  cpu.x87.status = registers.x87_status & ~(7 << top_shift);
  cpu.x87.top = registers.x87_status >> top_shift & 7;
  cpu.x87.occupied = registers.x87_tags;
  for (std::size_t i = 0; i < registers.st.size(); ++i) {
    emu::X87Register& target = cpu.x87.registers[(cpu.x87.top + i) % 8];
    std::memcpy(&target.significand, registers.st[i].data(), sizeof target.significand);
    std::memcpy(&target.sign_and_exponent, &registers.st[i][sizeof target.significand], sizeof(u16));
  }
}

}  // namespace rex64::api
