#include "emu/profile/simulation.hpp"

#include <bit>

namespace rex64::emu {

Simulation::Simulation(const ModelShape& shape, Core& core, Counts& totals)
    : line_bits_(std::countr_zero(shape.line_size)),
      predictor_(shape.predictor_size, shape.history_length),
      l1i_(shape.l1i, shape.line_size),
      l1d_(shape.l1d, shape.line_size),
      ll_(shape.ll, shape.line_size),
      core_(core),
      totals_(totals) {}

u8 Simulation::slot_of(u8 number) {
  constexpr std::array others{slot::fs_base, slot::gs_base, slot::zero};
  return number < Footprint::fs_base ? slot::gpr(number) : others[number - Footprint::fs_base];
}

// A capture comes as late as it can, and takes along other registers that may need one later.
void Simulation::choose_captures(std::span<Site> block) {
  u32 needed = 0;
  for (Site& site : block) {
    if (site.footprint.is_irregular()) continue;
    for (const Footprint::Reference& reference : site.footprint.references())
      needed |= 1 << reference.segment | 1 << reference.base | 1 << reference.index;
    needed &= ~(1 << Footprint::no_register);
    if ((needed & site.footprint.overwritten) == 0) continue;
    for (u8& number : site.captured) {
      const u32 urgent = needed & site.footprint.overwritten;
      if (needed != 0) number = std::countr_zero(urgent != 0 ? urgent : needed);
      needed &= ~(1 << number);
    }
  }
}

void Simulation::take_misses(u32 site, Counts& counts) {
  std::ranges::copy(std::exchange(misses_[site], {}), counts.begin() + counted::l1i_misses);
}

void Simulation::forget_sites() {
  steps_.clear();
  misses_.clear();
}

Script Simulation::compose(std::span<const Site> run, u32 first_site) {
  Script script{.first = static_cast<u32>(steps_.size())};
  add_fetches(run, first_site);
  script.fetches = steps_.size() - script.first;
  add_accesses(run, first_site);
  script.accesses = steps_.size() - script.first - script.fetches;
  for (u32 i = 0; i < run.size(); ++i) {
    using enum Footprint::Kind;
    const Footprint& footprint = run[i].footprint;
    script.ends_indirectly = footprint.kind == indirect_jump || footprint.kind == indirect_call;
    if (footprint.kind != conditional_jump && !script.ends_indirectly) continue;
    script.conditional_jumps += footprint.kind == conditional_jump;
    steps_.push_back(
        {.constant = run[i].address + footprint.length, .site = first_site + i, .ends_run = i + 1 == run.size()});
  }
  return script;
}

void Simulation::add_fetches(std::span<const Site> run, u32 first_site) {
  u64 line = run.empty() ? 0 : run.front().address >> line_bits_;
  for (u32 i = 0; i < run.size(); ++i) {
    for (; line << line_bits_ < run[i].address + run[i].footprint.length; ++line)
      steps_.push_back({.constant = line, .site = first_site + i});
  }
}

// Goes backwards, keeping track of where each register's value at that point will be found when the run has ended.
void Simulation::add_accesses(std::span<const Site> run, u32 first_site) {
  struct Source {
    const u64* place;
    u64 difference = 0;
  };
  std::array<Source, Footprint::no_register + 1> sources;
  for (u32 number = 0; number < sources.size(); ++number)
    sources[number].place = reinterpret_cast<const u64*>(core_.general_register(slot_of(number)));

  const auto first = std::ssize(steps_);
  for (u32 i = run.size(); i-- > 0;) {
    const Footprint& footprint = run[i].footprint;
    if (footprint.is_irregular()) continue;
    if (footprint.adjusted != Footprint::no_register) sources[footprint.adjusted].difference -= footprint.adjustment;
    for (u32 k = 0; k < run[i].captured.size(); ++k) {
      if (run[i].captured[k] != Footprint::no_register) sources[run[i].captured[k]] = {&log_[i][k]};
    }
    for (u32 k = footprint.reference_count; k-- > 0;) {
      const Footprint::Reference& reference = footprint.all_references[k];
      const bool has_base = reference.base != Footprint::no_register;
      const bool has_index = reference.index != Footprint::no_register;
      const Source& base = sources[has_base ? reference.base : reference.segment];
      const Source& index = sources[has_index || !has_base ? reference.index : reference.segment];
      steps_.push_back({.constant = reference.displacement + base.difference + (index.difference << reference.shift),
                        .base = base.place,
                        .index = index.place,
                        .site = first_site + i,
                        .last_byte = static_cast<u16>(reference.size - 1),
                        .shift = reference.shift});
    }
  }
  std::reverse(steps_.begin() + first, steps_.end());
}

void Simulation::play_in_order(Script script) {
  const Step* fetch = steps_.data() + script.first;
  const Step* const accesses = fetch + script.fetches;
  const auto fetch_up_to = [&](u32 site) {
    for (; fetch != accesses && fetch->site <= site; ++fetch)
      use(l1i_, counted::l1i_misses, fetch->constant + space_tag_, fetch->site);
  };
  for (const Step& step : std::span(accesses, script.accesses)) {
    fetch_up_to(step.site);
    access(step.address(), step.last_byte + 1, step.site);
  }
  fetch_up_to(~u32{0});
}

void Simulation::access(u64 address, u64 size, u32 site) {
  const u64 last = (address + size - 1) >> line_bits_;
  for (u64 line = address >> line_bits_; line <= last; ++line) use(l1d_, counted::l1d_misses, line + space_tag_, site);
}

REX64_INLINE void Simulation::use(FirstLevelCache& first_level, counted::Event miss, u64 line, u32 site) {
  ++time_;
  if (first_level.hits(line, line, time_) || first_level.use(line, time_)) return;
  count(miss, site);
  if (!ll_.use(line)) count(counted::ll_misses, site);
}

}  // namespace rex64::emu
