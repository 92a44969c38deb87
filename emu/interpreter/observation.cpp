// Runs code for an observer: in careful single steps where it is interested, and at full speed elsewhere.
#include "emu/interpreter/observation.hpp"

#include "emu/decode/facts.hpp"
#include "emu/interpreter/interpreter.hpp"

namespace rex64::emu {
namespace {

// Leaving the handlers for a watched access costs as much as this many steps, and the next one is often near.
constexpr u32 steps_after_watched_access = 200;

bool is_watched(const Interest& interest, Range range, bool is_write) {
  return (is_write ? interest.writes : interest.reads).overlaps(range);
}

bool is_watched(const Interest& interest, std::span<const ObservedAccess> accesses) {
  return std::ranges::any_of(accesses, [&](const ObservedAccess& access) {
    return is_watched(interest, {access.address, access.address + access.size}, access.is_write);
  });
}

// A word at a time: the words were stored so, and a wider load would have to wait for the stores to finish.
REX64_INLINE Flags copy_of(const Flags& flags) { return {opaque(flags.left), opaque(flags.right), opaque(flags.mode)}; }

// Interpreter::perform_carefully() without its look-ups, which would be a third of the step's time.
REX64_INLINE void perform_alone(Core& core, const Observation::Site& site) {
  CarefulMachine m(core, site.target);
  m.flags = copy_of(core.flags);
  site.perform(m, *core.records->offset_by(site.point.offset));
  m.flags = copy_of(m.flags);
  m.commit();
  core.cpu.rip = m.flow() == Flow::next ? site.address + site.facts.length : m.target();
}

}  // namespace

void Interpreter::observe(ProcessorObserver* observer, Interest interest) {
  if (!observation_) observation_ = std::make_unique<Observation>();
  Observation& observation = *observation_;
  const Interest& old = observation.interest;
  if (!observer) {
    interest = {};
    observation.interrupted_at.reset();
  }
  if (interest.reads != old.reads || interest.writes != old.writes) core_.tlb.flush();
  observation.has_new_code |= interest.code != old.code || interest.breakpoints != old.breakpoints;
  accelerated_budget_ = 0;
  observation.observer = observer;
  observation.interest = std::move(interest);
}

std::optional<Progress> Interpreter::progress() {
  if (!is_running_) return std::nullopt;
  settle_flags();
  return Progress{&core_.cpu, stop_.retired + granted_ - core_.budget};
}

void Interpreter::run_observed(u64 budget) {
  Observation& observation = *observation_;
  const Interest& interest = observation.interest;
  while (!has_stopped_ && stop_.retired < budget) {
    if (std::exchange(observation.has_new_code, false)) cache_.set_barriers(interest.code | interest.breakpoints);
    const u64 rip = core_.cpu.rip;
    if (!interest.breakpoints.is_empty() && !passes_breakpoint()) return;

    const bool is_wanted = interest.every_instruction || interest.code.contains(rip);
    if (is_wanted || observation.steps_to_linger > 0 || cache_.is_barrier(rip)) {
      step_observed(is_wanted);
      continue;
    }
    try {
      run_handlers(budget - stop_.retired);
    } catch (const WatchedAccess&) {
      count_retired();
      observation.steps_to_linger = steps_after_watched_access;
    }
  }
}

bool Interpreter::passes_breakpoint() {
  Observation& observation = *observation_;
  const u64 rip = core_.cpu.rip;
  const bool is_resumed = std::exchange(observation.interrupted_at, std::nullopt) == rip;
  if (is_resumed || !observation.interest.breakpoints.contains(rip)) return true;
  observation.observer->on_breakpoint();
  if (has_stopped_) observation.interrupted_at = rip;
  return !has_stopped_;
}

REX64_INLINE void Interpreter::step_observed(bool is_wanted) {
  Observation& observation = *observation_;
  const CpuState& cpu = core_.cpu;
  Observation::Site& site = observation.sites[cpu.rip % observation.sites.size()];
  core_.budget = granted_ = 0;
  if (site.address != cpu.rip || site.generation != cache_.generation()) {
    const EntryPoint point = cache_.find_single(*space_, cpu.rip);
    site = {cpu.rip, cache_.generation(), point};
    site.facts = facts_of(std::span(site.bytes).first(space_->peek(cpu.rip, site.bytes)));
    const Origin& origin = cache_.origin(*core_.records->offset_by(point.offset));
    if (origin.retired == 1 && origin.position == 0 && origin.form->handler != run_carefully) {
      site.perform = origin.form->perform_carefully;
      site.target = origin.target();
    }
  }

  const auto update_rflags = [&] {
    const auto [left, right, mode] = copy_of(core_.flags);
    Flags& known = observation.known_flags;
    if (((left ^ known.left) | (right ^ known.right) | (mode ^ known.mode)) != 0) {
      known = {left, right, mode};
      observation.known_status = known.status();
    }
    core_.cpu.rflags = (cpu.rflags & ~flag::status) | observation.known_status;
  };
  CpuState& before = observation.before;
  update_rflags();
  if (site.facts.uses_other_registers) before = cpu;
  before.gpr = cpu.gpr;
  before.rip = cpu.rip;
  before.rflags = cpu.rflags;

  const u64 retired_before = stop_.retired;
  observation.log.start(site.facts);
  access_log_ = &observation.log;
  if (cpu.rflags & flag::trap) {
    run_from(site.point);
  } else if (site.perform) {
    perform_alone(core_, site);
    ++stop_.retired;
  } else {
    // As run_from(), but without the jump that closes the block: it would be a fifth of the step's time.
    const Record* record = enter(site.point);
    while (record && cache_.origin(*record).address == site.address) record = perform_carefully(*record);
    if (record) {
      core_.cpu.rip = cache_.origin(*record).address;
      --core_.budget;
    }
    count_retired();
  }
  access_log_ = nullptr;

  const std::span<const ObservedAccess> accesses = observation.log.finish(*space_);
  if (observation.steps_to_linger > 0) --observation.steps_to_linger;
  if (!is_wanted) {
    if (!is_watched(observation.interest, accesses)) return;
    observation.steps_to_linger = steps_after_watched_access;
  }
  if (!observation.observer) return;
  update_rflags();
  observation.observer->on_instruction({.number = retired_before + 1,
                                        .bytes = std::span(site.bytes).first(site.facts.length),
                                        .facts = site.facts,
                                        .is_complete = stop_.retired > retired_before,
                                        .before = before,
                                        .after = cpu,
                                        .accesses = accesses});
}

// Watched bytes never enter the TLB, so every access to them comes here. What lies below them in their page does, such
// as the frames of the functions that are called while a variable on the stack is watched.
void Interpreter::fill_tlb_observed(const MemoryAccess& request, Frame& frame, bool is_writable) {
  const Interest& interest = observation_->interest;
  const Range bytes{request.address, request.address + request.size};
  if (!access_log_ &&
      (interest.reads.overlaps(bytes) || is_watched(interest, bytes, request.access == Access::write))) {
    throw WatchedAccess{};
  }
  const Range page{page_floor(request.address), page_floor(request.address) + page_size};
  const bool are_writes_watched = interest.writes.overlaps(page);
  if (!interest.reads.overlaps(page) && !(are_writes_watched && request.access == Access::write)) {
    return fill_tlb(request, frame, is_writable && !are_writes_watched);
  }
  const u64 first_watched = std::min(interest.reads.first_from(page.start), interest.writes.first_from(page.start));
  if (bytes.end > first_watched) return;
  fill_tlb(request, frame, is_writable);
  core_.tlb.cut_at(first_watched);
}

}  // namespace rex64::emu
