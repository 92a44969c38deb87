// Converts between the processor's state and the public Registers.
#include "api/registers.hpp"

#include <cstring>

#include "emu/float/control.hpp"

namespace rex64::api {
namespace {

// In the order of their encodings.
constexpr u64 Registers::* general_registers[] = {
    &Registers::rax, &Registers::rcx, &Registers::rdx, &Registers::rbx, &Registers::rsp, &Registers::rbp,
    &Registers::rsi, &Registers::rdi, &Registers::r8,  &Registers::r9,  &Registers::r10, &Registers::r11,
    &Registers::r12, &Registers::r13, &Registers::r14, &Registers::r15,
};

// Gives names such as "xmm12" a place that lasts.
template <char... prefix>
std::string_view numbered(std::size_t number) {
  static const auto names = [] {
    std::array<std::string, 16> all;
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = std::string{prefix...} + std::to_string(i);
    return all;
  }();
  return names[number];
}

std::span<const u8> bytes_of(const auto& value, std::size_t size) {
  return {reinterpret_cast<const u8*>(&value), size};
}

void list_x87_changes(const emu::X87State& before, const emu::X87State& after, std::vector<RegisterChange>& changes) {
  for (std::size_t i = 0; i < after.registers.size(); ++i) {
    const std::size_t place = (after.top + i) % 8;
    const emu::X87Register& value = after.registers[place];
    const bool is_mmx = after.occupied == 0xff && after.top == 0;
    const bool is_pushed = !is_mmx && ((after.occupied & ~before.occupied) >> place & 1);
    if (!(after.occupied >> place & 1) || (value == before.registers[place] && !is_pushed)) continue;
    changes.push_back(is_mmx && value.sign_and_exponent == 0xffff
                          ? RegisterChange{numbered<'m', 'm'>(i), bytes_of(value, 8)}
                          : RegisterChange{numbered<'s', 't'>(i), bytes_of(value, 10)});
  }
}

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
  registers.x87_status = emu::x87::status_word(cpu.x87);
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
  cpu.mxcsr = registers.mxcsr & emu::mxcsr::defined;

  emu::x87::set_control_word(cpu.x87, registers.x87_control);
  emu::x87::set_status_word(cpu.x87, registers.x87_status);
  cpu.x87.occupied = registers.x87_tags;
  for (std::size_t i = 0; i < registers.st.size(); ++i) {
    emu::X87Register& target = cpu.x87.registers[(cpu.x87.top + i) % 8];
    std::memcpy(&target.significand, registers.st[i].data(), sizeof target.significand);
    std::memcpy(&target.sign_and_exponent, &registers.st[i][sizeof target.significand], sizeof(u16));
  }
}

void list_other_changes(const emu::CpuState& before, const emu::CpuState& after, std::vector<RegisterChange>& changes) {
  for (std::size_t i = 0; i < after.ymm.size(); ++i) {
    const u8* const bytes = after.ymm[i].bytes.data();
    if (std::memcmp(bytes + 16, &before.ymm[i].bytes[16], 16) != 0) {
      changes.push_back({numbered<'y', 'm', 'm'>(i), {bytes, 32}});
    } else if (std::memcmp(bytes, before.ymm[i].bytes.data(), 16) != 0) {
      changes.push_back({numbered<'x', 'm', 'm'>(i), {bytes, 16}});
    }
  }
  if (after.x87.occupied != 0) list_x87_changes(before.x87, after.x87, changes);
  const auto compare = [&changes](std::string_view name, const auto& old_value, const auto& value) {
    if (value != old_value) changes.push_back({name, bytes_of(value, sizeof value)});
  };
  compare("mxcsr", before.mxcsr, after.mxcsr);
  compare("x87_control", before.x87.control, after.x87.control);
  compare("fs_base", before.fs_base, after.fs_base);
  compare("gs_base", before.gs_base, after.gs_base);
}

}  // namespace rex64::api
