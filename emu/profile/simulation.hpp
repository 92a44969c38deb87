// Takes each run of instructions through the cache and branch models, once it has ended.
//
// Addresses are worked out afterwards, from the registers as the run left them. Only when an instruction overwrites a
// register that an address came from does the block need an extra record, which captures it in a log.
#pragma once

#include "emu/interpreter/core.hpp"
#include "emu/profile/footprint.hpp"
#include "emu/profile/models.hpp"

namespace rex64::emu {

// An instruction of a block.
struct Site {
  using Capture = std::array<u8, 4>;
  static constexpr Capture nothing{Footprint::no_register, Footprint::no_register, Footprint::no_register,
                                   Footprint::no_register};

  u64 address = 0;
  Footprint footprint{};
  Capture captured = nothing;  // The registers that go to the log just before it.
};

// What a run does to the models: so many fetches, accesses and jumps, in a row among all steps.
struct Script {
  u32 first = 0;
  u8 fetches = 0;
  u8 accesses = 0;
  u8 conditional_jumps = 0;
  bool ends_indirectly = false;
};

class Simulation {
 public:
  static constexpr u32 longest_run = 40;

  // Misses are added to `totals`.
  Simulation(const ModelShape& shape, Core& core, Counts& totals);

  static void choose_captures(std::span<Site> block);
  static u8 slot_of(u8 number);
  u64* log_at(u32 position) { return log_[position].data(); }

  void switch_to(u64 space_number) { space_tag_ = space_number << 44; }
  void set_counting(bool is_counting) { weight_ = is_counting; }

  // Sites are numbered by the caller, from zero, and the sites of a run have numbers in a row.
  void make_room(u32 site_count) { misses_.resize(site_count); }
  void take_misses(u32 site, Counts& counts);
  void forget_sites();

  Script compose(std::span<const Site> run, u32 first_site);
  REX64_INLINE void play(Script script, u64 next_address);
  // For an instruction that no script describes.
  void access(u64 address, u64 size, u32 site);

 private:
  // A fetch has a line as its constant, and a jump the address that follows it.
  struct Step {
    u64 constant;
    const u64* base;
    const u64* index;
    u32 site;
    u16 last_byte;
    u8 shift;
    bool ends_run;

    REX64_INLINE u64 address() const { return constant + *base + (*index << shift); }
  };
  using Misses = std::array<u64, counted::event_count - counted::l1i_misses>;

  void add_fetches(std::span<const Site> run, u32 first_site);
  void add_accesses(std::span<const Site> run, u32 first_site);
  void play_in_order(Script script);
  void use(FirstLevelCache& first_level, counted::Event miss, u64 line, u32 site);
  REX64_INLINE void count(counted::Event miss, u32 site) {
    totals_[miss] += weight_;
    misses_[site][miss - counted::l1i_misses] += weight_;
  }

  std::vector<Step> steps_;
  u64 time_ = 1;
  u64 space_tag_ = 0;  // Above the bits of any line, and never zero once code runs.
  u32 line_bits_;
  BranchPredictor predictor_;
  FirstLevelCache l1i_;
  FirstLevelCache l1d_;
  LastLevelCache ll_;
  Core& core_;
  Counts& totals_;
  u64 weight_ = 1;
  std::vector<Misses> misses_;  // By site.
  std::array<std::array<u64, Site::nothing.size()>, longest_run> log_{};
};

REX64_INLINE void Simulation::play(Script script, u64 next_address) {
  const Step* step = steps_.data() + script.first;
  const Step* const accesses = step + script.fetches;
  const Step* const jumps = accesses + script.accesses;
  const u64 tag = space_tag_;
  const u32 line_bits = line_bits_;
  u64 time = time_;

  // While all fetches hit, it makes no difference how they mix with the accesses.
  for (; step != accesses; ++step) {
    if (!l1i_.hits(step->constant + tag, step->constant + tag, ++time)) break;
  }
  if (step != accesses) [[unlikely]] {
    time_ = time;
    play_in_order(script);
  } else {
    for (; step != jumps; ++step) {
      const u64 address = step->address();
      if (l1d_.hits(address >> line_bits, ((address + step->last_byte) >> line_bits) + tag, ++time)) continue;
      time_ = time;
      access(address, step->last_byte + 1, step->site);
      time = time_;
    }
    time_ = time;
  }

  for (step = jumps; step != jumps + script.conditional_jumps; ++step) {
    const bool is_taken = step->ends_run && opaque(next_address) != step->constant;
    if (predictor_.misses_direction(step->constant, is_taken)) count(counted::branch_misses, step->site);
  }
  if (script.ends_indirectly && predictor_.misses_target(step->constant, next_address))
    count(counted::branch_misses, step->site);
}

}  // namespace rex64::emu
