// Observers and symbols, through the library.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "rex64/machine.hpp"
#include "tests/support/command.hpp"

namespace rex64::test {
namespace {

struct Recorder : Observer {
  Machine machine;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> steps;  // Numbers and addresses.
  std::vector<std::vector<MemoryAccess>> accesses;

  explicit Recorder(const Interest& interest) {
    machine.load({REX64_GUESTS "/control", "throw"}, {});
    machine.observe(this, interest);
  }
  void on_step(const Step& step) override {
    steps.emplace_back(step.at.step, step.at.address);
    accesses.emplace_back(step.accesses.begin(), step.accesses.end());
  }
  void on_breakpoint(const Moment& /*at*/) override { machine.pause(); }
};

constexpr std::uint64_t prefix = 60'000;

TEST(Observer, HearsOfExactlyWhatItAskedFor) {
  Recorder all({.every_instruction = true});
  all.machine.run_for(prefix);
  ASSERT_EQ(all.steps.size(), prefix);

  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t start = all.steps[random() % prefix].second + random() % 3;
    const AddressRange code{start, start + 1 + random() % 200};
    std::size_t chosen = random() % (prefix / 2);
    while (all.accesses[chosen].empty()) ++chosen;
    const AddressRange data{all.accesses[chosen][0].address, all.accesses[chosen][0].address + 2};

    const bool watches_reads = round % 2 == 0;
    Recorder some({.code = {code}, .reads = std::vector(watches_reads, data), .writes = {data}});
    some.machine.run_for(prefix);
    decltype(all.steps) expected;
    for (std::size_t i = 0; i < prefix; ++i) {
      bool is_wanted = code.contains(all.steps[i].second);
      for (const MemoryAccess& access : all.accesses[i]) {
        is_wanted |=
            (access.is_write || watches_reads) && data.overlaps({access.address, access.address + access.size});
      }
      if (is_wanted) expected.push_back(all.steps[i]);
    }
    EXPECT_TRUE(some.steps == expected) << "round " << round;
    EXPECT_EQ(some.machine.registers().rip, all.machine.registers().rip);
  }
}

TEST(Observer, PausesBeforeABreakpointAndGoesOnFromIt) {
  Recorder recorder({});
  const Module program = recorder.machine.modules().front();
  const auto symbols = program.file->symbols();
  const std::uint64_t twice = std::ranges::find(symbols, "twice", &Symbol::name)->range.start + program.bias;
  recorder.machine.observe(&recorder, {.breakpoints = {twice}});
  EXPECT_EQ(recorder.machine.run().reason, Stop::Reason::paused);
  EXPECT_EQ(recorder.machine.registers().rip, twice);
  EXPECT_EQ(recorder.machine.run().reason, Stop::Reason::exited);
}

TEST(SymbolFile, LosesOnlyNamesToDamage) {
  const std::string whole = read_file(REX64_GUESTS "/control");
  const SymbolFile intact({whole.begin(), whole.end()});
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 500; ++round) {
    std::vector<std::uint8_t> bytes(whole.begin(), whole.end());
    for (int i = 0; i < 1 + round % 50; ++i) bytes[4096 + random() % (bytes.size() - 4096)] = random();
    const SymbolFile damaged(bytes);
    for (const Symbol& symbol : intact.symbols()) {
      const Symbol* const found = damaged.symbol_at(symbol.range.start);
      EXPECT_TRUE(!found || found->range.contains(symbol.range.start));
      damaged.line_at(symbol.range.start);
      damaged.prototype_at(symbol.range.start);
    }
    EXPECT_EQ(damaged.segments().size(), intact.segments().size());
  }
}

}  // namespace
}  // namespace rex64::test
