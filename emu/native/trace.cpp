#include "emu/native/trace.hpp"

#include "emu/native/planner.hpp"

namespace rex64::emu::native {
namespace {

// A visit to the interpreter costs as much as it takes for this many instructions.
constexpr std::size_t longest_gap_in_stretch = 12;

bool never_goes_on(const Decoded& instruction) {
  return instruction.mnemonic == ZYDIS_MNEMONIC_UD2 || instruction.mnemonic == ZYDIS_MNEMONIC_INT3 ||
         instruction.mnemonic == ZYDIS_MNEMONIC_SYSCALL;
}

}  // namespace

std::optional<std::size_t> Trace::index_of(u64 address) const {
  const auto address_of = [](const Plan& plan) { return plan.instruction.address; };
  const auto found = std::ranges::lower_bound(plans, address, {}, address_of);
  if (found == plans.end() || address_of(*found) != address) return std::nullopt;
  return found - plans.begin();
}

bool TraceReader::crosses_pages(std::span<const u8> bytes, u64 address) {
  Decoded instruction;
  return decoder_.decode(bytes, address, instruction) == DecodeStatus::needs_more_bytes;
}

const Trace& TraceReader::read(std::span<const u8> bytes, u64 address, CompiledPage& page, bool is_variant,
                               bool knows_flags) {
  trace_.plans.clear();
  trace_.roles.clear();
  trace_.steps.clear();
  trace_.start = trace_.end = address;
  const Entry* const old = page.find(page_offset(address));
  trace_.is_variant = is_variant || (knows_flags && old && old->reads_flags);
  while (page_floor(trace_.end) == page_floor(address) && !cache_.is_barrier(trace_.end)) {
    const bool follows_call = !trace_.plans.empty() && trace_.plans.back().flow == Plan::Flow::call;
    if (trace_.plans.size() >= Trace::max_instructions - !follows_call) break;
    if (page.find(page_offset(trace_.end)) && !(trace_.is_variant && trace_.plans.empty())) break;
    Decoded instruction;
    if (decoder_.decode(bytes.subspan(trace_.end - address), trace_.end, instruction) != DecodeStatus::ok) break;

    const Plan& plan = trace_.plans.emplace_back(plan_instruction(instruction, back_end_, trace_.steps));
    trace_.roles.push_back(
        {.is_taken = plan.flow == Plan::Flow::branch_if && cache_.is_jump_target(instruction.immediate)});
    trace_.end = instruction.next_address();
    if (!goes_on_after(plan)) break;
  }
  find_flag_needs();
  trace_.is_variant |= knows_flags && !trace_.roles.empty() && trace_.roles[0].reads_flags;
  find_entries();
  find_stretches();
  return trace_;
}

// After a jump comes the other arm of a condition, if one of this trace leads there.
bool TraceReader::goes_on_after(const Plan& plan) const {
  if (never_goes_on(plan.instruction)) return false;
  if (plan.flow != Plan::Flow::jump && plan.flow != Plan::Flow::return_to) return true;
  for (std::size_t i = 0; i < trace_.plans.size(); ++i) {
    if (trace_.roles[i].is_taken && trace_.plans[i].instruction.immediate == trace_.end) return true;
  }
  return false;
}

void TraceReader::find_entries() {
  for (std::size_t i = 0; i < trace_.plans.size(); ++i) {
    const Plan& plan = trace_.plans[i];
    Trace::Role& role = trace_.roles[i];
    role.is_entry |=
        i == 0 || trace_.plans[i - 1].flow == Plan::Flow::call || cache_.is_jump_target(plan.instruction.address);

    // A loop is taken to repeat, even before it has been seen to.
    const bool is_loop = plan.instruction.immediate <= plan.instruction.address;
    if (plan.instruction.operands[0].kind != OperandKind::target || !is_loop) continue;
    if (const auto target = trace_.index_of(plan.instruction.immediate))
      role.is_taken = trace_.roles[*target].is_entry = true;
  }
  // An entry forgets how the flags were set, so it waits till they have been read.
  bool is_due = false;
  for (std::size_t i = 0; i < trace_.plans.size(); ++i) {
    Trace::Role& role = trace_.roles[i];
    const bool inherits = i == 0 ? trace_.is_variant : trace_.plans[i - 1].flow <= Plan::Flow::branch_if;
    if (role.reads_flags && inherits && role.is_entry) {
      role.is_entry = false;
      is_due = true;
    } else if (!role.reads_flags && std::exchange(is_due, false)) {
      role.is_entry = true;
    }
  }
  if (trace_.is_variant && !trace_.roles.empty()) trace_.roles[0].is_entry = false;
}

void TraceReader::find_stretches() {
  const std::span<const Plan> plans = trace_.plans;
  for (std::size_t first = 0; first < plans.size(); ++first) {
    if (plans[first].means != Plan::Means::interpreter) continue;
    std::size_t last = first;
    for (std::size_t next = first + 1; next < plans.size() && next - last <= longest_gap_in_stretch; ++next) {
      if (trace_.roles[next].is_entry || plans[next].flow != Plan::Flow::next) break;
      if (next - first == Translator::max_instructions) break;
      if (plans[next].means == Plan::Means::interpreter) last = next;
    }
    trace_.roles[first].stretch_length = last - first + 1;
    first = last;
  }
}

void TraceReader::find_flag_needs() {
  for (std::size_t i = trace_.plans.size(); i-- > 0;) {
    const Plan& plan = trace_.plans[i];
    trace_.roles[i].needs_flags =
        plan.can_leave() || plan.conditions != 0 || (!plan.replaces_flags && trace_.are_flags_observed_after(i));
    const bool passes_flags =
        !plan.replaces_flags && plan.flow == Plan::Flow::next && plan.means != Plan::Means::interpreter;
    trace_.roles[i].reads_flags =
        plan.conditions != 0 || (passes_flags && i + 1 < trace_.roles.size() && trace_.roles[i + 1].reads_flags);
  }
}

}  // namespace rex64::emu::native
