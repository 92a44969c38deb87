#include "emu/processor.hpp"

#include "emu/interpreter/interpreter.hpp"

namespace rex64::emu {

Processor::Processor(PhysicalMemory& memory, Surroundings& surroundings, CpuModel model)
    : interpreter_(std::make_unique<Interpreter>(memory, surroundings, model)) {}

Processor::~Processor() = default;

Stop Processor::run(CpuState& cpu, AddressSpace& space, u64 budget) { return interpreter_->run(cpu, space, budget); }

CpuModel Processor::model() const { return interpreter_->model(); }

const ProcessorStatistics& Processor::statistics() const { return interpreter_->statistics(); }

}  // namespace rex64::emu
