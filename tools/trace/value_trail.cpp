#include "value_trail.hpp"

#include <bit>

namespace rex64::trace {
namespace {

constexpr std::size_t longest_trail = 100;
constexpr u32 general_count = 16;
constexpr u64 null_area = 64 << 10;
constexpr u64 rt_sigreturn = 15;

bool is_copy(std::string_view mnemonic) {
  if (mnemonic.starts_with('v')) mnemonic.remove_prefix(1);
  return mnemonic.starts_with("mov") || mnemonic.starts_with("cmov") || mnemonic.starts_with("stos") ||
         mnemonic == "push" || mnemonic == "pop" || mnemonic == "leave" || mnemonic == "cdqe" || mnemonic == "cwde";
}

bool is_inside(const MemoryAccess& access, u64 address) { return address - access.address < access.size; }

Holder part_of(const MemoryAccess& access, u64 offset, u64 size) {
  if (offset >= access.size) offset = 0;
  return {std::nullopt, access.address + offset, std::min(size, access.size - offset)};
}

}  // namespace

std::array<u64, 16> general_registers(const Registers& r) {
  return {r.rax, r.rcx, r.rdx, r.rbx, r.rsp, r.rbp, r.rsi, r.rdi, r.r8, r.r9, r.r10, r.r11, r.r12, r.r13, r.r14, r.r15};
}

Trail ValueTrail::follow(Holder holder) {
  Trail trail;
  while (trail.steps.size() < longest_trail) {
    trail.holder = holder;
    if (!holder.register_number) is_part_of_address_ = false;
    std::optional<u64> number;
    if (holder.register_number) {
      number = last_writer_of_register(*holder.register_number);
    } else if (const auto writer = history_.last_writer({holder.start, holder.start + holder.size})) {
      trail.at = writer->at;
      if (writer->kind == Writer::Kind::instruction) number = writer->at.step;
      if (!number) trail.end = writer->kind == Writer::Kind::system ? Trail::End::kernel : Trail::End::never_set;
      if (!number) break;
    }
    if (!number && history_.first_step() == 0) trail.end = Trail::End::never_set;
    const auto kept = number ? go_before(*number) : std::nullopt;
    if (!kept) break;

    // A loop that counts a register up would fill the trail with one instruction.
    if (!trail.steps.empty() && trail.steps.back().step().at.address == kept->step().at.address &&
        kept->step().accesses.empty()) {
      trail.end = Trail::End::instruction;
      break;
    }
    const Step step = trail.steps.emplace_back(*kept).step();
    trail.at = step.at;
    const auto source = source_of(step, holder);
    if (!source) {
      trail.end = step.kind == InstructionKind::syscall ? Trail::End::kernel : Trail::End::instruction;
      break;
    }
    holder = *source;
  }
  trail.is_of_number = !bad_address_;
  return trail;
}

// Most registers were set a moment ago, so the stretches that are searched start short.
std::optional<u64> ValueTrail::last_writer_of_register(u32 number) {
  tid_ = machine_.now().tid;
  wanted_register_ = number;
  if (number < general_count) wanted_value_ = general_registers(machine_.registers())[number];
  u64 end = history_.step();
  for (u64 length = 64; end > history_.first_step(); length *= 8) {
    const u64 start = end - std::min(length, end - history_.first_step());
    replay(start, end);
    if (found_) return found_->step().at.step;
    if (birth_ && birth_->kind == TaskEvent::Kind::program_started) break;
    if (birth_) tid_ = birth_->creator;
    end = birth_ ? birth_->at.step : start;
  }
  return std::nullopt;
}

std::optional<KeptStep> ValueTrail::go_before(u64 step) {
  if (step > history_.last_step()) return std::nullopt;
  wanted_register_.reset();
  replay(step - 1, step);
  history_.step_back();
  return found_;
}

void ValueTrail::replay(u64 from, u64 to) {
  found_.reset();
  birth_.reset();
  history_.go_to(from);
  machine_.observe(this, {.every_instruction = true});
  machine_.run_for(to - from);
}

void ValueTrail::on_step(const Step& step) {
  if (wanted_register_) {
    if (step.at.tid != tid_) return;
    const u32 number = *wanted_register_;
    const auto decode = [&] { return disassemble(step.bytes, 0).value_or(Instruction{}).registers_written; };
    const bool is_result =
        step.kind == InstructionKind::syscall && number == gpr::rax && step.before.gpr[gpr::rax] != rt_sigreturn;
    // The value tells the thread's own write from one that a signal handler made in between.
    const bool is_written = (registers_written_.find(step, 0, decode) >> number & 1) != 0 &&
                            (number >= general_count || step.after.gpr[number] == wanted_value_);
    if (!is_result && !is_written) return;
  }
  found_.emplace(step);
}

void ValueTrail::on_task(const TaskEvent& event) {
  if (!wanted_register_ || event.at.tid != tid_ || event.kind > TaskEvent::Kind::program_started) return;
  birth_ = event;
  found_.reset();
}

// Empty if the instruction has made the value, rather than passed it on.
std::optional<Holder> ValueTrail::source_of(const Step& step, Holder holder) {
  const Instruction instruction = disassemble(step.bytes, step.at.address).value_or(Instruction{});
  const std::string& mnemonic = instruction.mnemonic;
  const auto load = std::ranges::find(step.accesses, false, &MemoryAccess::is_write);
  u32 sources = instruction.values_read & ~(1U << gpr::rsp);
  const auto only_source = [&](u64 offset) {
    return std::has_single_bit(sources) ? std::optional(Holder{std::countr_zero(sources), offset, holder.size})
                                        : std::nullopt;
  };

  if (is_copy(mnemonic)) {
    u64 offset = holder.register_number ? holder.start : 0;
    for (const MemoryAccess& store : step.accesses) {
      if (holder.register_number || !store.is_write) continue;
      if (store.size < holder.size) return std::nullopt;  // It changed a part, as a string that overflows does.
      if (is_inside(store, holder.start)) offset = holder.start - store.address;
    }
    if (mnemonic.starts_with("cmov")) {
      const u32 target = std::countr_zero(instruction.registers_written);
      if (step.before.gpr[target] == step.after.gpr[target]) return holder;  // It has left what was there.
      sources &= ~instruction.registers_written;
    }
    if (load != step.accesses.end()) return part_of(*load, offset, holder.size);
    if (mnemonic.starts_with("stos")) return Holder{gpr::rax};
    return only_source(offset);
  }

  if (mnemonic == "lea") sources = instruction.registers_read;
  if (load != step.accesses.end() || (sources & (1U << gpr::rsp)) != 0) return std::nullopt;
  const bool is_sum = mnemonic == "lea" || mnemonic == "add" || mnemonic == "sub";
  if (bad_address_ && is_sum) {
    // A sound pointer that a constant has moved went bad here.
    const bool was_sound =
        std::has_single_bit(sources) && is_sound_pointer(step.before.gpr[std::countr_zero(sources) % general_count]);
    return was_sound ? std::nullopt : culprit_among(sources, step.before.gpr);
  }
  return is_part_of_address_ && (is_sum || mnemonic == "shl") ? only_source(0) : std::nullopt;
}

bool ValueTrail::is_sound_pointer(u64 value) const {
  const auto mapping = machine_.mapping_at(value);
  return mapping && !AddressRange{mapping->start, mapping->end}.contains(bad_address_.value_or(0));
}

std::optional<Holder> ValueTrail::culprit_among(u32 registers, std::span<const u64, 16> values) {
  is_part_of_address_ = true;
  registers &= (1U << general_count) - 1;
  if (registers == 0) return std::nullopt;
  u32 small = std::countr_zero(registers);
  u32 large = std::bit_width(registers) - 1;
  if (small == large) return Holder{small};
  if (values[small] > values[large]) std::swap(small, large);
  // With a sound pointer, it is the index that is wrong.
  for (const auto& [pointer, index] : {std::pair(large, small), std::pair(small, large)}) {
    if (!is_sound_pointer(values[pointer])) continue;
    bad_address_.reset();
    return Holder{index};
  }
  return Holder{bad_address_ < null_area ? small : large};
}

}  // namespace rex64::trace
