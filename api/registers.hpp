// Converts between the processor's state and the public Registers.
#pragma once

#include "emu/cpu_state.hpp"
#include "rex64/state.hpp"

namespace rex64::api {

Registers read_registers(const emu::CpuState& cpu);
void write_registers(emu::CpuState& cpu, const Registers& registers);

}  // namespace rex64::api
