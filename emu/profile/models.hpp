// A cache and a branch predictor, of the kinds that textbooks describe.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "emu/profile/profile.hpp"
#include "host/compiler.hpp"

namespace rex64::emu {

// Set-associative, and it replaces the line that was used least recently. A line is an address without its low bits.
// Ways carry the time of their last use, so that a hit moves nothing, and a table of hints spares it the search.
class FirstLevelCache {
 public:
  FirstLevelCache(CacheShape shape, u32 line_size)
      : ways_(1 + shape.size / line_size),
        ways_per_set_(shape.ways),
        set_mask_(shape.size / line_size / shape.ways - 1) {}

  // False when the access may miss, or spans two lines. It is for use() then.
  REX64_INLINE bool hits(u64 first_line, u64 last_line, u64 time) {
    Way& way = ways_[hints_[first_line % hints_.size()]];
    if (way.line != last_line) [[unlikely]] {
      return false;
    }
    way.last_use = time;
    return true;
  }

  // Returns whether the line was there. It is now.
  bool use(u64 line, u64 time) {
    Way* const set = &ways_[1 + (line & set_mask_) * ways_per_set_];
    Way* chosen = set;
    u64 oldest = ~u64{0};
    for (Way& way : std::span(set, ways_per_set_)) {
      const u64 age = way.line == line ? 0 : way.last_use;
      chosen = REX64_UNPREDICTABLE(age < oldest) ? &way : chosen;
      oldest = std::min(oldest, age);
    }
    u32& hint = hints_[line % hints_.size()];
    u32& old_hint = hints_[chosen->line % hints_.size()];
    const auto position = static_cast<u32>(chosen - ways_.data());
    // A hint must never lead to the next line, which hits() would take for this one.
    if (old_hint == position) old_hint = 0;
    hint = position;
    *chosen = {line, time};
    return oldest == 0;
  }

 private:
  struct Way {
    u64 line = ~u64{0};
    u64 last_use = 1;  // Times are later than this.
  };

  std::vector<Way> ways_;  // The first is in no set, and stays empty.
  u32 ways_per_set_;
  u64 set_mask_;
  std::array<u32, 2048> hints_{};
};

// The same for a large cache, in which a line is seldom far down its set. Each set is kept in the order of use.
class LastLevelCache {
 public:
  LastLevelCache(CacheShape shape, u32 line_size)
      : lines_(shape.size / line_size), ways_per_set_(shape.ways), set_mask_(lines_.size() / shape.ways - 1) {}

  // The line must not be zero.
  bool use(u64 line) {
    u64 displaced = line;
    for (u64& way : std::span(&lines_[(line & set_mask_) * ways_per_set_], ways_per_set_)) {
      std::swap(way, displaced);
      if (displaced == line || displaced == 0) break;
    }
    return displaced == line;
  }

 private:
  std::vector<u64> lines_;
  u32 ways_per_set_;
  u64 set_mask_;
};

// Gshare for conditional jumps: two-bit counters, chosen by the jump's address and the latest outcomes.
// The same choice finds an indirect jump's last target.
class BranchPredictor {
 public:
  BranchPredictor(u32 size, u32 history_length)
      : counters_(size, weakly_not_taken), targets_(size), mask_(size - 1), history_mask_((1 << history_length) - 1) {}

  // Each learns the outcome, and returns whether it had predicted another.
  REX64_INLINE bool misses_direction(u64 address, bool is_taken) {
    constexpr u32 next = 0x3231'2010;  // A digit for each state and outcome.
    std::uint16_t& counter = counters_[slot(address)];
    const bool has_missed = counter >> 1 != static_cast<int>(is_taken);
    counter = next >> (8 * counter + 4 * is_taken) & 3;
    history_ = 2 * history_ + is_taken;
    return has_missed;
  }
  REX64_INLINE bool misses_target(u64 address, u64 target) {
    return std::exchange(targets_[slot(address)], target) != target;
  }

 private:
  static constexpr u8 weakly_not_taken = 1;

  REX64_INLINE u32 slot(u64 address) const { return (address ^ (history_ & history_mask_)) & mask_; }

  std::vector<std::uint16_t> counters_;  // Not bytes, which the compiler takes to alias everything.
  std::vector<u64> targets_;
  u32 mask_;
  u32 history_mask_;
  u32 history_ = 0;
};

}  // namespace rex64::emu
