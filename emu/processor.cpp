#include "emu/processor.hpp"

#include "emu/interpreter/interpreter.hpp"
#include "emu/observer.hpp"

namespace rex64::emu {

Processor::Processor(PhysicalMemory& memory, Surroundings& surroundings, CpuModel model, Engine engine)
    : interpreter_(std::make_unique<Interpreter>(memory, surroundings, model, engine)) {}

Processor::~Processor() = default;

Stop Processor::run(CpuState& cpu, AddressSpace& space, u64 budget) { return interpreter_->run(cpu, space, budget); }

void Processor::observe(ProcessorObserver* observer, Interest interest) {
  interpreter_->observe(observer, std::move(interest));
}

std::optional<Progress> Processor::progress() const { return interpreter_->progress(); }

void Processor::interrupt() { interpreter_->interrupt(); }

void Processor::profile(ProfileListener* listener, const ProfileOptions& options) {
  interpreter_->profile(listener, options);
}

CpuModel Processor::model() const { return interpreter_->model(); }

const ProcessorStatistics& Processor::statistics() const { return interpreter_->statistics(); }

}  // namespace rex64::emu
