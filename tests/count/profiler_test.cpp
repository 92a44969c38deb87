// The profiler works its counts out from whole blocks. An observer that sees every step, with the plainest possible
// caches, must find the same for each instruction, wherever the run is cut.
#include <gtest/gtest.h>

#include <algorithm>
#include <list>
#include <map>
#include <random>

#include "rex64/machine.hpp"

namespace rex64 {
namespace {

using u64 = std::uint64_t;
using ByAddress = std::map<u64, Counts>;

enum Event { instructions, loads, stores, branches, syscalls, elements, l1i_misses, l1d_misses, ll_misses, guesses };

// Small, so that much is pushed out.
constexpr ModelShape shape{.l1i = {1024, 2}, .l1d = {768, 3}, .ll = {8192, 4}, .line_size = 64};

class PlainCache {
 public:
  explicit PlainCache(CacheShape cache) : ways_(cache.ways), sets_(cache.size / cache.ways / shape.line_size) {}

  bool misses(u64 line) {
    std::list<u64>& set = sets_[line % sets_.size()];
    const bool was_there = set.remove(line) > 0;
    set.push_front(line);
    if (set.size() > ways_) set.pop_back();
    return !was_there;
  }

 private:
  std::size_t ways_;
  std::vector<std::list<u64>> sets_;
};

struct Stepper : Observer {
  ByAddress counts;
  PlainCache l1i{shape.l1i};
  PlainCache l1d{shape.l1d};
  PlainCache ll{shape.ll};

  void touch(Counts& own, PlainCache& cache, Event miss, u64 address, u64 size) {
    for (u64 line = address / shape.line_size; line <= (address + size - 1) / shape.line_size; ++line) {
      if (!cache.misses(line)) continue;
      ++own[miss];
      own[ll_misses] += ll.misses(line);
    }
  }

  void on_step(const Step& step) override {
    const bool is_marker = step.bytes.size() == 7 && step.bytes[1] == 0x1f && step.bytes[3] == 'r';
    const bool is_repeated = step.kind == InstructionKind::repeated_string;
    const u64 times = is_repeated ? step.before.gpr[gpr::rcx] - step.after.gpr[gpr::rcx] : 1;
    Counts& own = counts[step.at.address];
    own[instructions] += !is_marker;
    own[branches] += step.kind >= InstructionKind::jump && step.kind <= InstructionKind::ret;
    own[syscalls] += step.kind == InstructionKind::syscall;
    own[elements] += is_repeated ? times : 0;
    touch(own, l1i, l1i_misses, step.at.address, step.bytes.size());
    for (const MemoryAccess& access : step.accesses) {
      own[access.is_write ? stores : loads] += times;
      touch(own, l1d, l1d_misses, access.address, access.size);
    }
    if (own == Counts{}) counts.erase(step.at.address);
  }
};

struct Collector : Profiler {
  ByAddress counts;
  Counts totals{};

  Place place_at(u64 address) override {
    return {static_cast<std::uint32_t>(address / 512 % 1000), (address | 511) + 1};
  }
  bool on_transfers(std::span<const Transfer> transfers, Counts& /*running*/) override {
    totals = transfers.back().counts;
    return true;
  }
  void on_counts(std::uint32_t /*place*/, u64 address, const Counts& more) override {
    std::ranges::transform(counts[address], more, counts[address].begin(), std::plus{});
  }
};

Machine loaded(const std::vector<std::string>& command) {
  Machine machine({.deterministic = Determinism{}});
  machine.load(command, {});
  return machine;
}

// A new breakpoint empties the code cache, and changes the shapes of blocks.
ByAddress profile(const std::vector<std::string>& command, u64 longest_slice) {
  Collector collector;
  Observer bystander;
  Machine machine = loaded(command);
  machine.profile(&collector, {.model = shape});
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  while (!machine.run_for(1 + random() % longest_slice).has_ended()) {
    if (random() % 500 == 0) machine.observe(&bystander, {.breakpoints = {machine.registers().rip + random() % 32}});
  }
  machine.profile(nullptr);

  Counts sum{};
  for (const auto& [address, counts] : collector.counts) std::ranges::transform(sum, counts, sum.begin(), std::plus{});
  EXPECT_EQ(sum, collector.totals);
  return collector.counts;
}

void expect_agreement(const std::vector<std::string>& command) {
  Stepper stepper;
  Machine machine = loaded(command);
  machine.observe(&stepper, {.every_instruction = true});
  machine.run();

  ByAddress whole = profile(command, 1'000'000'000);
  EXPECT_TRUE(profile(command, 300) == whole);
  ASSERT_EQ(whole.size(), stepper.counts.size());
  for (auto& [address, counts] : whole) {
    counts[guesses] = 0;
    ASSERT_EQ(counts, stepper.counts[address]) << "at " << std::hex << address;
  }
}

TEST(Profiler, AgreesWithSingleStepsOnCompiledC) { expect_agreement({REX64_GUESTS "/busy"}); }

TEST(Profiler, AgreesWithSingleStepsOnLongJumpsAndSignals) {
  expect_agreement({REX64_GUESTS "/control", "longjmp"});
  expect_agreement({REX64_GUESTS "/control", "signal"});
}

}  // namespace
}  // namespace rex64
