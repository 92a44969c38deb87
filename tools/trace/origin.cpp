#include "origin.hpp"

#include <fmt/core.h>

#include <bit>
#include <cstring>

#include "value_trail.hpp"

namespace rex64::trace {
namespace {

constexpr int sigbus = 7;
constexpr int sigfpe = 8;
constexpr int sigsegv = 11;
constexpr u64 stack_reach = 64 << 10;
constexpr std::size_t steps_shown_at_each_end = 6;

u64 address_in(const SignalEvent& fault) {
  constexpr std::size_t si_addr = 16;
  u64 address = 0;
  std::memcpy(&address, &fault.siginfo[si_addr], sizeof address);
  return address;
}

// A step number alone does not tell the fault from what the kernel did before it.
void go_to_fault(const Moment& at, Machine& machine, History& history) {
  struct Finder final : Observer {
    Finder(Machine& observed, int faulting) : machine(observed), tid(faulting) {}
    void on_signal(const SignalEvent& event) override {
      if (event.is_fault && event.at.tid == tid) machine.pause();
    }

    Machine& machine;
    int tid;
  } finder(machine, at.tid);
  history.go_to(at.step);
  machine.observe(&finder);
  machine.run_for(1);
  machine.observe(nullptr);
}

u32 bit(std::optional<gpr::Number> number) { return number ? 1U << *number : 0; }

u64 value_of(const Instruction::Address& address, const Registers& registers) {
  const auto values = general_registers(registers);
  return (address.is_thread_local ? registers.fs_base : 0) + (address.base ? values[*address.base] : 0) +
         (address.index ? values[*address.index] * address.scale : 0) + address.displacement;
}

// The one operand that is written out, of a division or an indirect jump.
std::optional<Holder> operand_of(const Instruction& instruction, u32 implied, const Registers& registers) {
  if (const u32 named = instruction.values_read & ~implied) return Holder{std::countr_zero(named)};
  if (instruction.addresses.empty()) return std::nullopt;
  return Holder{std::nullopt, value_of(instruction.addresses[0], registers), instruction.addresses[0].size};
}

struct Suspect {
  std::string_view what;
  Trail trail;
};

std::optional<Suspect> follow(std::string_view what, std::optional<Holder> holder, ValueTrail&& search) {
  return holder ? std::optional(Suspect{what, search.follow(*holder)}) : std::nullopt;
}

// A wrong return address has an explanation of its own.
std::optional<Suspect> follow_jump(const Instruction& jump, Machine& machine, History& history) {
  if (jump.target || (jump.kind != InstructionKind::call && jump.kind != InstructionKind::jump)) return std::nullopt;
  return follow("pointer", operand_of(jump, bit(gpr::rsp), machine.registers()), {machine, history, std::nullopt});
}

std::optional<Suspect> follow_access(const Instruction& instruction, u64 reported, Machine& machine, History& history) {
  const Registers registers = machine.registers();
  for (const Instruction::Address& operand : instruction.addresses) {
    const u64 address = value_of(operand, registers);
    // The processor reports no address when it is not canonical.
    if (reported - address >= operand.size && machine.mapping_at(address)) continue;
    const bool is_stack_overflow = operand.base == gpr::rsp || address - registers.rsp + stack_reach < 2 * stack_reach;
    if (is_stack_overflow && !operand.index) return std::nullopt;

    // With a constant for a pointer, as for a global array, there is only the index to blame.
    const bool has_pointer = !machine.mapping_at(operand.displacement);
    ValueTrail search(machine, history, has_pointer ? std::optional(address) : std::nullopt);
    const auto holder = search.culprit_among(bit(operand.base) | bit(operand.index), general_registers(registers));
    if (!holder) return std::nullopt;
    Trail trail = search.follow(*holder);
    return Suspect{trail.is_of_number ? "index" : "pointer", std::move(trail)};
  }
  return follow_jump(instruction, machine, history);
}

std::optional<Suspect> investigate(const SignalEvent& fault, Machine& machine, History& history) {
  const bool is_of_memory = fault.signal == sigsegv || fault.signal == sigbus;
  const bool has_jumped = is_of_memory && address_in(fault) == fault.at.address;
  if (has_jumped && history.step_back(fault.at.tid) != History::Arrival::arrived) return std::nullopt;
  const auto instruction = instruction_at(machine, machine.registers().rip);
  if (!instruction) return std::nullopt;
  if (has_jumped) return follow_jump(*instruction, machine, history);
  if (is_of_memory) return follow_access(*instruction, address_in(fault), machine, history);
  if (fault.signal != sigfpe || (instruction->mnemonic != "div" && instruction->mnemonic != "idiv"))
    return std::nullopt;
  return follow("divisor", operand_of(*instruction, bit(gpr::rax) | bit(gpr::rdx), machine.registers()),
                {machine, history, std::nullopt});
}

Event describe(const Suspect& suspect, const Moment& crash, Names& names, u64 rsp) {
  const auto& [what, trail] = suspect;
  const bool is_written = trail.end == Trail::End::instruction || trail.end == Trail::End::kernel;
  Event event{is_written ? trail.at : crash, "origin", "", {{"what", std::string(what)}}};
  std::string story;
  if (is_written) {
    const std::string writer = trail.end == Trail::End::kernel ? "kernel" : "instruction";
    story = fmt::format("was written by the {} at {}", writer, names.with_line(trail.at.address, trail.at.address));
    event.fields.insert(
        event.fields.end(),
        {{"writer", writer}, {"address", hex(trail.at.address)}, {"location", names.of_code(trail.at.address)}});
  } else if (trail.end == Trail::End::never_set) {
    std::string holder = "a register";
    if (!trail.holder.register_number) {
      const Names::Data& data = names.of_data(trail.holder.start, rsp);
      holder = data.is_exact ? data.name : fmt::format("{} {}", data.name, hex(trail.holder.start));
    }
    story = fmt::format("comes from {}, which the program never wrote", holder);
    event.fields.insert(event.fields.end(), {{"writer", "none"}, {"name", holder}});
  } else {
    story = "comes from too far back to follow";
    event.fields.push_back({"writer", "unknown"});
  }
  const std::size_t shown = std::min(trail.steps.size(), 2 * steps_shown_at_each_end);
  event.fields.push_back({"count", static_cast<i64>(shown)});
  event.text = fmt::format("the bad {} {}", what, story);
  if (shown > 0) event.text += "\nits way to the crash was";
  if (shown < trail.steps.size())
    event.text += fmt::format(", without {} steps in the middle", trail.steps.size() - shown);
  if (shown > 0) event.text += ':';
  return event;
}

}  // namespace

void write_origin(const SignalEvent& fault, Machine& machine, History& history, Format& format) {
  if (fault.at.step < history.first_step()) return;
  go_to_fault(fault.at, machine, history);
  Names names(machine);
  names.refresh();
  if (const auto suspect = investigate(fault, machine, history)) {
    go_to_fault(fault.at, machine, history);  // Data is named by the mappings of that moment.
    format.write(describe(*suspect, fault.at, names, machine.registers().rsp), 0);
    const std::vector<KeptStep>& steps = suspect->trail.steps;
    for (std::size_t i = steps.size(); i-- > 0;) {
      const bool is_near_an_end = std::min(i, steps.size() - 1 - i) < steps_shown_at_each_end;
      if (is_near_an_end) format.write(steps[i].step(), names, "");
    }
  }
  history.go_to_present();
}

}  // namespace rex64::trace
