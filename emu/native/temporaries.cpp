#include "emu/native/temporaries.hpp"

namespace rex64::emu::native {

bool Translated::survives(const Plan& plan) {
  const auto is_written = [&](u8 guest) { return guest != no_register && (plan.written_registers >> guest & 1); };
  if (is_written(base) || is_written(index)) return false;
  if (plan.moved_register == no_register) return true;
  const i64 distance = (base == plan.moved_register) * i64{plan.moved_by} +
                       (index == plan.moved_register) * (i64{plan.moved_by} << shift);
  start -= distance;
  end -= distance;
  return true;
}

Temporaries::Temporaries(const Workshop& shop, PendingFlags& flags) : shop_(shop), flags_(flags) {
  for (const u8 number : shop.out.temporaries()) registers_.push_back({number});
}

// The one whose contents will be missed least.
Temporaries::Register* Temporaries::cheapest() {
  const auto worth = [this](const Register& candidate) {
    if (!candidate.translated) return flags_.has_copy_in(candidate.number) ? 2 : 0;
    if (candidate.translated->last_user <= plan_) return 1;
    return candidate.translated->base == rsp ? 4 : 3;
  };
  Register* best = nullptr;
  for (Register& candidate : registers_) {
    if (!candidate.is_held && (!best || worth(candidate) < worth(*best))) best = &candidate;
  }
  if (best) {
    *best = {.number = best->number, .is_held = true};
    flags_.forget_temporary(best->number);
  }
  return best;
}

Temporaries::Register& Temporaries::take_register() { return *cheapest(); }

Place Temporaries::take() {
  if (const Register* const taken = cheapest()) return Place::reg(taken->number);
  const u32 free = std::countr_one(held_slots_);
  held_slots_ |= 1 << free;
  return shop_.slot(&shop_.frame.temporaries.at(free));
}

void Temporaries::set_held(Place place, bool is_held) {
  const u64 slot = (place.value - offsetof(Frame, temporaries)) / sizeof(u64);
  if (place.kind == Place::Kind::slot && slot < shop_.frame.temporaries.size()) {
    held_slots_ = (held_slots_ & ~(1U << slot)) | u32{is_held} << slot;
  }
  for (Register& each : registers_) {
    if (place == Place::reg(each.number)) each.is_held = is_held;
  }
}

Temporaries::Register* Temporaries::find(const Reference& reference) {
  for (Register& candidate : registers_) {
    if (!candidate.translated || !candidate.translated->covers(reference)) continue;
    candidate.is_held = true;
    return &candidate;
  }
  return nullptr;
}

void Temporaries::end_instruction() {
  held_slots_ = 0;
  for (Register& each : registers_) {
    each.is_held = false;
    if (each.translated && !each.translated->survives(*plan_)) each.translated.reset();
  }
}

void Temporaries::forget_all() {
  for (Register& each : registers_) each.translated.reset();
  flags_.forget_temporaries();
}

}  // namespace rex64::emu::native
