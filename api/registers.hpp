// Converts between the processor's state and the public Registers.
#pragma once

#include "emu/cpu_state.hpp"
#include "rex64/observer.hpp"
#include "rex64/state.hpp"

namespace rex64::api {

Registers read_registers(const emu::CpuState& cpu);
void write_registers(emu::CpuState& cpu, const Registers& registers);

// Adds the changes beyond the general registers, rip and rflags. They point into `after`.
void list_other_changes(const emu::CpuState& before, const emu::CpuState& after, std::vector<RegisterChange>& changes);

}  // namespace rex64::api
