#include "emu/native/trace_writer.hpp"

#include "emu/native/short_strings.hpp"

namespace rex64::emu::native {
namespace {

// A jump looks at the budget unless it goes forwards, within the window of the latest look.
constexpr u64 window_size = 256;
static_assert(window_size + 2 * Trace::max_instructions <= max_unchecked_instructions);

}  // namespace

TraceWriter::TraceWriter(const Workshop& shop, const Trace& trace, CompiledPage& page, std::vector<Site>& sites,
                         const Site* origin)
    : shop_(shop),
      out_(shop.out),
      trace_(trace),
      page_(page),
      sites_(sites),
      first_site_(sites.size()),
      has_origin_(origin != nullptr),
      may_share_checks_(!origin || origin->kind != Site::Kind::shared),
      first_flags_(origin ? origin->flags : PendingFlags{}),
      flags_(first_flags_),
      temporaries_(shop, flags_),
      accesses_(shop, trace, temporaries_,
                [this](bool is_shared) { return is_shared ? add_site(Site::Kind::shared, address_) : give_up(); }),
      address_(trace.start),
      uncharged_(origin ? origin->uncharged : i16{0}),
      last_check_(trace.start) {}

void TraceWriter::write() {
  for (const Trace::Role& role : trace_.roles) labels_.push_back(role.is_entry ? out_.new_label() : Label{});
  if (has_origin_ && !trace_.plans.empty()) charge(0, address_, 0);
  if (trace_.is_variant && may_share_checks_) out_.bind(first_label_.emplace(out_.new_label()));

  for (std::size_t i = 0; i < trace_.plans.size(); ++i) {
    const Trace::Role& role = trace_.roles[i];
    address_ = trace_.plans[i].instruction.address;
    giving_up_.reset();
    if (role.is_entry) write_entry(i);
    if (role.stretch_length == 0) {
      write_instruction(i);
    } else {
      write_stretch(i);
      i += role.stretch_length - 1;
    }
  }
  if (is_reachable_) {
    if (Entry* const old = entry_at(trace_.end); old && latest_call_.call) {
      old->called_from = latest_call_.called_from;
      old->call = latest_call_.call;
      old->after_call = latest_call_.after_call;
    }
    write_jump(trace_.end);
  }
  usual_instruction_count_ = out_.instruction_count();
  write_sites();
  for (const Entry& entry : new_entries_) page_.add(entry);
}

void TraceWriter::write_entry(std::size_t index) {
  const bool needs_flags = trace_.roles[index].needs_flags;
  if (is_reachable_) {
    if (needs_flags) flags_.store(shop_);
    if (uncharged_ > 0) out_.charge(uncharged_, std::nullopt);
  }
  flags_ = {};
  temporaries_.forget_all();
  uncharged_ = 0;
  is_reachable_ = may_share_checks_ = true;
  knows_float_mode_ = false;

  out_.bind(labels_[index]);
  new_entries_.push_back({static_cast<u16>(page_offset(address_)), needs_flags, trace_.roles[index].reads_flags,
                          out_.here(), latest_call_.called_from, latest_call_.call, latest_call_.after_call});
  latest_call_ = {};
}

void TraceWriter::write_instruction(std::size_t index) {
  const Plan& plan = trace_.plans[index];
  temporaries_.start_instruction(plan);
  make_readable(plan.conditions);
  std::array<Place, 2> memory;
  for (std::size_t i = 0; i < plan.reference_count; ++i) {
    memory[i] = accesses_.locate(index, plan.references[i], may_share_checks_);
  }

  const bool are_flags_observed = plan.flow != Plan::Flow::next || trace_.are_flags_observed_after(index);
  Lowering lowering({shop_, flags_, temporaries_, give_up_}, plan,
                    std::span(trace_.steps).subspan(plan.first_step, plan.step_count), memory, are_flags_observed);
  if (plan.means == Plan::Means::vector) {
    write_vector(plan, memory, are_flags_observed);
    ++uncharged_;
  } else if (plan.means == Plan::Means::prefetch) {
    accesses_.prefetch(plan.instruction.memory);
    ++uncharged_;
  } else if (plan.flow == Plan::Flow::branch_if) {
    write_branch(index, lowering);
  } else if (plan.computed_target != no_step) {
    write_computed(plan, lowering);
  } else {
    lowering.perform();
    ++uncharged_;
    if (plan.flow == Plan::Flow::jump) write_jump(plan.instruction.immediate);
    if (plan.flow == Plan::Flow::call) write_call(plan, std::nullopt);
  }
  temporaries_.end_instruction();
}

void TraceWriter::write_vector(const Plan& plan, std::span<const Place> memory, bool are_flags_observed) {
  if (plan.vector.needs_float_mode && shop_.guards_floats && !std::exchange(knows_float_mode_, true)) {
    const Place mode = shop_.slot(&shop_.frame.computes_floats);
    out_.jump_if({Comparison::Of::difference, Condition::z, 1, mode, Place::constant(0)}, give_up());
  }
  if (plan.vector.can_give_up) give_up();
  BackEnd::VectorOperands operands{.memory = memory[0]};
  for (const Operand& operand : plan.instruction.operands) {
    if (operand.kind != OperandKind::gpr) continue;
    if (operand.is_written) flags_.before_writing(shop_, operand.number);
    operands.general = shop_.home(operand.number);
  }
  if (plan.vector.sets_flags) operands.status = Place::reg(temporaries_.take_register().number);
  out_.vector(plan.instruction, operands, giving_up_.value_or(Label{}));

  if (!are_flags_observed) flags_ = {};
  if (!are_flags_observed || !plan.vector.sets_flags) return;
  flags_.set(shop_.rules, status_rule);
  out_.move(4, PendingFlags::stored_place(shop_, PendingFlags::first), operands.status);
  flags_.note_copy(PendingFlags::first, operands.status.number);
}

void TraceWriter::write_stretch(std::size_t index) {
  const std::size_t after = index + trace_.roles[index].stretch_length;
  const u64 end = trace_.plans[after - 1].instruction.next_address();
  const bool needs_status = after < trace_.roles.size() && trace_.roles[after].reads_flags;
  const Plan& plan = trace_.plans[index];
  const bool has_short_cut = after == index + 1 && !needs_status && may_be_short_string(plan.instruction);
  if (has_short_cut) flags_.store(shop_);
  go_through_site(Site::Kind::stretch, address_, [&](Label label) {
    if (!has_short_cut) return out_.jump(label);
    temporaries_.start_instruction(plan);
    write_short_string(shop_, temporaries_, plan.instruction, label);
    temporaries_.end_instruction();
    out_.charge(uncharged_ + 1, std::nullopt);
  });
  sites_.back().stretch_size = end - address_;
  sites_.back().needs_status = needs_status;
  flags_ = needs_status ? PendingFlags::stored_status(shop_.rules) : PendingFlags{};
  temporaries_.forget_all();
  uncharged_ = 0;
  knows_float_mode_ = false;
}

// Sees to it that a host comparison can answer for each of the conditions.
void TraceWriter::make_readable(u16 conditions) {
  u32 left = conditions;
  while (left != 0 && flags_.comparison(shop_, Condition(std::countr_zero(left)))) left &= left - 1;
  if (left == 0) return;
  flags_.store(shop_);
  temporaries_.forget_all();
  const bool is_carry = conditions == bit_for(Condition::b) || conditions == bit_for(Condition::nb);
  if (!is_carry || !flags_.may_have_stored_carry()) {
    go_through_site(Site::Kind::status, address_, [this](Label label) { out_.jump(label); });
    flags_ = PendingFlags::stored_status(shop_.rules);
    return;
  }
  // A loop of ADC leaves it there for the next round.
  const Place has_carry = shop_.slot(&shop_.frame.flags.has_carry);
  go_through_site(Site::Kind::carry, address_, [&](Label label) {
    out_.jump_if({Comparison::Of::difference, Condition::z, 1, has_carry, Place::constant(0)}, label);
  });
  flags_.know_stored_carry();
}

void TraceWriter::write_branch(std::size_t index, Lowering& lowering) {
  const Plan& plan = trace_.plans[index];
  const u64 target = plan.instruction.immediate;
  const auto jump = [&](Label label) { out_.jump_if(lowering.compare(plan.branch_question), label); };
  ++uncharged_;
  if (!trace_.roles[index].is_taken) return go_through_site(Site::Kind::side_exit, target, jump);

  const Destination to = destination(target);
  if (to.needs_flags) flags_.store(shop_);
  charge(target, address_, 1);
  if (to.label) return jump(*to.label);
  go_through_site(Site::Kind::link, target, jump);
}

void TraceWriter::write_jump(u64 target) {
  const auto jump = [this](Label label) { out_.jump(label); };
  const Destination to = destination(target);
  if (to.needs_flags) flags_.store(shop_);
  charge(target, target, 0);
  is_reachable_ = false;
  if (to.label) return jump(*to.label);
  go_through_site(Site::Kind::link, target, jump);
}

// The host predicts a return only to just after its own call, so there is one host call for each guest call.
void TraceWriter::write_call(const Plan& plan, std::optional<u8> code) {
  const u64 target = plan.instruction.immediate;
  const u8 usual_register = out_.temporaries().front();
  if (code) {
    if (*code != usual_register) out_.move(8, Place::reg(usual_register), Place::reg(*code));
  } else {
    flags_.store(shop_);
    charge(0, target, 0);
  }
  if (const Entry* const after = entry_at(plan.instruction.next_address()); after && after->called_from == address_) {
    out_.jump({.code = after->call});
    is_reachable_ = false;
    return;
  }

  flags_ = {};
  latest_call_.call = out_.here();
  latest_call_.called_from = address_;
  if (code) {
    out_.transfer(BackEnd::Transfer::call, usual_register);
  } else if (const Destination to = destination(target); to.label) {
    out_.call(*to.label);
  } else {
    go_through_site(Site::Kind::link, target, [this](Label label) { out_.call(label); });
  }
  latest_call_.after_call = out_.here();
}

// The target is looked up first, so that the interpreter can still raise the fault for a bad one.
void TraceWriter::write_computed(const Plan& plan, Lowering& lowering) {
  const auto [target, code] = lowering.computed_target();
  flags_.store(shop_);
  ++uncharged_;
  charge(0, address_, 1);
  out_.look_up(code, target, site_labels_.back());
  lowering.perform();
  if (plan.flow == Plan::Flow::call) return write_call(plan, code);
  out_.transfer(plan.flow == Plan::Flow::jump ? BackEnd::Transfer::jump : BackEnd::Transfer::return_to, code);
  is_reachable_ = false;
}

// Settles the budget for a jump to `target`. If it is spent, the interpreter goes on from `resume_at`.
void TraceWriter::charge(u64 target, u64 resume_at, i16 still_to_retire) {
  const u32 instructions = std::exchange(uncharged_, 0);
  if (target > address_ && target / window_size == last_check_ / window_size) {
    if (instructions > 0) out_.charge(instructions, std::nullopt);
    return;
  }
  out_.charge(instructions, add_site(Site::Kind::interpret, resume_at));
  sites_.back().uncharged = static_cast<i16>(-still_to_retire);
  last_check_ = address_;
}

Entry* TraceWriter::entry_at(u64 address) const {
  return page_floor(address) == page_floor(trace_.start) ? page_.find(page_offset(address)) : nullptr;
}

// A variant that jumps back must not ask for another, or there would be no end of them.
bool TraceWriter::may_pass_flags(u64 target) const {
  return flags_.is_anything_known() && (!trace_.is_variant || target > address_ || !new_entries_.empty());
}

TraceWriter::Destination TraceWriter::destination(u64 address) const {
  if (first_label_ && address == trace_.start && flags_.will_be(first_flags_)) return {first_label_};
  const auto to = [&](Label label, const auto& entry) {
    return entry.reads_flags && may_pass_flags(address) ? Destination{} : Destination{label, entry.needs_flags};
  };
  const auto index = trace_.index_of(address);
  if (index && trace_.roles[*index].is_entry) return to(labels_[*index], trace_.roles[*index]);
  const Entry* const entry = entry_at(address);
  return entry ? to({.code = entry->code}, *entry) : Destination{};
}

Label TraceWriter::add_site(Site::Kind kind, u64 address) {
  Site& site = sites_.emplace_back(Site{.address = address, .flags = flags_, .kind = kind, .uncharged = uncharged_});
  site.may_pass_flags = may_pass_flags(address);
  site.flags.forget_temporaries();
  return site_labels_.emplace_back(out_.new_label());
}

void TraceWriter::go_through_site(Site::Kind kind, u64 address, auto jump) {
  jump(add_site(kind, address));
  sites_.back().code = out_.here();
}

Label TraceWriter::give_up() {
  if (!giving_up_) giving_up_ = add_site(Site::Kind::interpret, address_);
  return *giving_up_;
}

void TraceWriter::write_sites() {
  for (std::size_t i = 0; i < site_labels_.size(); ++i) {
    const Site::Kind kind = sites_[first_site_ + i].kind;
    out_.bind(site_labels_[i]);
    out_.leave(first_site_ + i, kind >= Site::Kind::shared && kind <= Site::Kind::link);
  }
}

}  // namespace rex64::emu::native
