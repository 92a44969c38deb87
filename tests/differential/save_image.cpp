// Between registers and their image.
#include "tests/differential/save_image.hpp"

#include <cstring>

namespace rex64::differential {

constexpr std::size_t x87_register_size = 10;

// The status word's ES and B bits, which CpuState leaves out because they follow from the rest.
static u16 error_summary(const emu::X87State& x87) { return x87.has_pending_exception() ? 0x8080 : 0; }

SaveImage::SaveImage(const emu::CpuState& cpu)
    : control(cpu.x87.control),
      status(cpu.x87.status | cpu.x87.top << top_shift | error_summary(cpu.x87)),
      occupied(cpu.x87.occupied),
      last_opcode(cpu.x87.last_opcode),
      last_instruction(cpu.x87.last_instruction),
      last_operand(cpu.x87.last_operand),
      mxcsr(cpu.mxcsr),
      components(all_components) {
  for (u32 i = 0; i < 8; ++i) std::memcpy(&stack[i], &cpu.x87.registers[(cpu.x87.top + i) % 8], x87_register_size);
  for (u32 i = 0; i < 16; ++i) {
    std::memcpy(&xmm[i], &cpu.ymm[i].bytes[0], sizeof(Half));
    std::memcpy(&ymm_high[i], &cpu.ymm[i].bytes[sizeof(Half)], sizeof(Half));
  }
}

void SaveImage::copy_to(emu::CpuState& cpu) const {
  emu::X87State& x87 = cpu.x87;
  x87.control = control;
  x87.status = status & ~(7 << top_shift);
  x87.status ^= error_summary(x87);
  x87.top = status >> top_shift & 7;
  x87.occupied = occupied;
  x87.last_opcode = last_opcode;
  x87.last_instruction = last_instruction;
  x87.last_operand = last_operand;
  cpu.mxcsr = mxcsr;
  for (u32 i = 0; i < 8; ++i) {
    std::memcpy(static_cast<void*>(&x87.registers[(x87.top + i) % 8]), &stack[i], x87_register_size);
  }
  for (u32 i = 0; i < 16; ++i) {
    std::memcpy(&cpu.ymm[i].bytes[0], &xmm[i], sizeof(Half));
    std::memcpy(&cpu.ymm[i].bytes[sizeof(Half)], &ymm_high[i], sizeof(Half));
  }
}

}  // namespace rex64::differential
