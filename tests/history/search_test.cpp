// Going back to breakpoints, writes and signals, and what a history refuses.
#include <gtest/gtest.h>

#include <fstream>

#include "tests/history/symbols.hpp"
#include "tests/support/command.hpp"

namespace rex64 {
namespace {

using u64 = std::uint64_t;
using Arrival = History::Arrival;
using Reason = Stop::Reason;

// Pauses at all that it is interested in, as a debugger does.
class Scene : public testing::Test, protected Observer {
 protected:
  void load(const std::string& scene, const HistoryLimits& limits = {}, const std::string& argument = "") {
    machine.load({REX64_GUESTS "/scenes", scene, argument}, {});
    history = &machine.record(limits);
  }

  AddressRange range_of(std::string_view name) const { return test::range_of(machine, name); }
  void break_at(std::string_view function) { machine.observe(this, {.breakpoints = {range_of(function).start}}); }
  void run_to(std::string_view function) {
    break_at(function);
    ASSERT_EQ(machine.run().reason, Reason::paused);
  }

  u64 value_of(std::string_view variable) const {
    u64 value = 0;
    machine.read_memory(range_of(variable).start, std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }
  Writer writer_of(u64 address) { return history->last_writer({address, address + 8}).value(); }

  void on_breakpoint(const Moment& /*at*/) override {
    if (!wanted_count || value_of("counter") == *wanted_count) machine.pause();
  }
  void on_step(const Step& /*step*/) override { machine.pause(); }
  void on_system_write(const SystemWrite& write) override {
    system_writes.push_back(write.range);
    machine.pause();
  }
  void on_signal(const SignalEvent& event) override {
    if (event.is_fault) machine.pause();
  }
  void on_present() override { machine.pause(); }

  Machine machine;
  History* history = nullptr;
  std::optional<u64> wanted_count;
  std::vector<AddressRange> system_writes;
};

TEST_F(Scene, StepsBackThroughEachInstructionAndSyscall) {
  load("receive");
  run_to("store");
  machine.observe(nullptr);
  std::vector<Registers> trail;
  while (machine.registers().rip != range_of("done").start) {
    trail.push_back(machine.registers());
    machine.step();
  }
  for (; !trail.empty(); trail.pop_back()) {
    ASSERT_EQ(history->step_back(), Arrival::arrived);
    ASSERT_TRUE(machine.registers() == trail.back()) << trail.size();
  }
  history->go_to(0);
  EXPECT_EQ(history->step_back(), Arrival::at_start);
}

TEST_F(Scene, StepsBackInOneProcessOverWhatAnotherDid) {
  load("share");
  const int parent = machine.now().tid;
  run_to("store");
  ASSERT_NE(machine.now().tid, parent);
  const u64 step = history->step();
  ASSERT_EQ(history->step_back(parent), Arrival::arrived);
  EXPECT_EQ(machine.now().tid, parent);
  EXPECT_EQ(machine.registers().rax, 61U);  // wait4
  EXPECT_LT(history->step() + 1, step);
}

TEST_F(Scene, MeetsEachBreakpointOnceInBothDirections) {
  load("count");
  run_to("done");
  break_at("tick");
  for (u64 count = 5; count-- > 0;) {
    ASSERT_EQ(history->run_back(), Arrival::arrived);
    EXPECT_EQ(machine.registers().rip, range_of("tick").start);
    EXPECT_EQ(value_of("counter"), count);
  }
  machine.run();
  EXPECT_EQ(value_of("counter"), 1U);
  history->run_back();
  EXPECT_EQ(value_of("counter"), 0U);
  EXPECT_EQ(history->run_back(), Arrival::at_start);
  EXPECT_EQ(history->step(), 0U);

  for (u64 count = 0; count < 5; ++count) {
    machine.run();
    EXPECT_EQ(value_of("counter"), count);
  }
  EXPECT_EQ(machine.run().reason, Reason::paused);
  EXPECT_FALSE(history->is_in_past());
  EXPECT_EQ(machine.run().status, 5);
}

TEST_F(Scene, GoesBackInInstalments) {
  load("count");
  run_to("done");
  const u64 middle = history->step() / 2;
  break_at("tick");
  wanted_count = 1;
  int calls = 1;
  while (history->run_back(1000) == Arrival::unfinished) ++calls;
  EXPECT_GT(calls, 1);
  EXPECT_EQ(value_of("counter"), 1U);
  for (calls = 1; history->go_to(middle, 500'000) == Arrival::unfinished;) ++calls;
  EXPECT_GT(calls, 1);
  EXPECT_EQ(history->step(), middle);
}

TEST_F(Scene, StopsBeforeAWatchedWrite) {
  load("count");
  run_to("done");
  machine.observe(this, {.writes = {range_of("counter")}});
  ASSERT_EQ(history->run_back(), Arrival::arrived);
  EXPECT_EQ(value_of("counter"), 4U);
  machine.step();
  EXPECT_EQ(value_of("counter"), 5U);
}

// The part of a page below a watched byte stays in the TLB, and these stores start there.
TEST_F(Scene, SeesEachStoreThatReachesIntoWatchedBytes) {
  load("count");
  const u64 end = range_of("pair").end;
  machine.observe(this, {.writes = {{end - 1, end}}});
  int stops = 0;
  while (!machine.run().has_ended()) ++stops;
  EXPECT_EQ(stops, 5);
}

TEST_F(Scene, KnowsExactlyWhatASyscallWrote) {
  load("receive");
  run_to("done");
  const u64 buffer = value_of("place");
  const Writer first = writer_of(buffer);
  EXPECT_EQ(first.kind, Writer::Kind::system);
  EXPECT_EQ(first.range, (AddressRange{buffer, buffer + 8}));
  EXPECT_TRUE(range_of("store").contains(writer_of(buffer + 8).at.address));
  EXPECT_FALSE(history->last_writer({buffer + 16, buffer + 24}));

  machine.observe(this, {.writes = {{buffer, buffer + 1}}});
  ASSERT_EQ(history->run_back(), Arrival::arrived);
  EXPECT_EQ(system_writes, std::vector{first.range});
  EXPECT_EQ(history->step(), first.at.step);
}

TEST_F(Scene, FollowsBytesBackThroughForkAndMremap) {
  load("inherit");
  const int parent = machine.now().pid;
  run_to("done");
  ASSERT_NE(machine.now().pid, parent);
  const Writer writer = writer_of(value_of("place"));
  EXPECT_TRUE(range_of("store").contains(writer.at.address));
  EXPECT_EQ(writer.at.pid, parent);
  EXPECT_EQ(writer_of(value_of("place") + 8).kind, Writer::Kind::mapping);
}

TEST_F(Scene, FindsAWriteThroughAnotherProcesssMapping) {
  load("share");
  run_to("done");
  const Writer writer = writer_of(value_of("place"));
  EXPECT_TRUE(range_of("store").contains(writer.at.address));
  EXPECT_NE(writer.at.pid, machine.now().pid);
}

TEST_F(Scene, ReturnsToACrashAfterTheProcessHasGone) {
  load("crash");
  const Stop stop = machine.run();
  ASSERT_TRUE(stop.fault);
  history->go_to(history->last_step());
  EXPECT_TRUE(machine.registers() == stop.fault->registers);
  EXPECT_EQ(machine.backtrace().frames.at(1).function, "main");
  EXPECT_TRUE(range_of("tick").contains(writer_of(range_of("counter").start).at.address));
  EXPECT_EQ(history->step(), history->last_step());

  history->go_to(0);
  machine.observe(this);
  EXPECT_EQ(machine.run().reason, Reason::paused);
  EXPECT_EQ(machine.registers().rip, stop.fault->instruction_address);
  EXPECT_EQ(history->run_back(), Arrival::at_start);
}

TEST_F(Scene, RecordsChangesInThePresentAndRefusesThemInThePast) {
  load("count");
  run_to("tick");
  machine.observe(nullptr);
  const u64 hundred = 100;
  const auto change_counter = [&] {
    machine.write_memory(range_of("counter").start, std::as_bytes(std::span(&hundred, 1)));
  };
  history->step_back();
  EXPECT_THROW(change_counter(), Error);
  EXPECT_THROW(machine.set_registers({}), Error);
  EXPECT_THROW(history->go_to(history->last_step() + 1), Error);
  machine.step();
  change_counter();
  Registers registers = machine.registers();
  registers.ymm[15][31] = 9;
  machine.set_registers(registers);
  const u64 changed_at = history->step();
  EXPECT_EQ(machine.run().status, 105);

  history->go_to(changed_at + 3);
  EXPECT_EQ(value_of("counter"), 101U);
  EXPECT_EQ(machine.registers().ymm[15][31], 9);
}

TEST_F(Scene, SharesAFileWithTheOutsideAndReplaysWhatItSawThere) {
  const test::ScratchFolder folder;
  const std::string path = folder.write("shared", "ab");
  load("listen", {}, path);
  machine.run_for(100'000);
  std::fstream(path, std::ios::in | std::ios::out) << 'z';
  run_to("done");
  EXPECT_EQ(test::read_file(path), "zz");
  const Registers end = machine.registers();

  folder.write("shared", "yy");
  history->go_to(0);
  history->go_to(history->last_step());
  EXPECT_TRUE(machine.registers() == end);
  EXPECT_EQ(test::read_file(path), "yy");
}

TEST_F(Scene, StaysWithinItsMemoryAndStillReachesTheStart) {
  const HistoryLimits limits{.memory = 12 << 20};
  load("churn", limits);
  while (!machine.run_for(200'000).has_ended()) ASSERT_LE(history->usage().memory, limits.memory);
  EXPECT_GT(history->usage().disk, 40U << 20);
  history->go_to(history->last_step() - 1);
  break_at("tick");
  wanted_count = 2;
  EXPECT_EQ(history->run_back(), Arrival::arrived);
  EXPECT_EQ(value_of("counter"), 2U);
  EXPECT_LE(history->usage().memory, limits.memory);
  EXPECT_EQ(history->first_step(), 0U);
}

TEST(History, KeepsFewSnapshotsPastItsPreferredMemory) {
  const auto memory_used = [](const HistoryLimits& limits) {
    Machine machine;
    machine.load({REX64_GUESTS "/scenes", "linger"});
    const History& history = machine.record(limits);
    machine.run();
    EXPECT_EQ(history.first_step(), 0U);
    return history.usage().memory;
  };
  EXPECT_LT(memory_used({.preferred_memory = 0}), memory_used({}));
}

TEST_F(Scene, ForgetsTheOldestStepsWhenTheDiskIsFull) {
  for (const u64 disk : {0, 10'000'001}) {
    machine = Machine();
    load("churn", {.memory = 32 << 20, .disk = disk});
    run_to("done");
    EXPECT_LE(history->usage().disk, disk);
    ASSERT_GT(history->first_step(), 0U);
    EXPECT_THROW(history->go_to(history->first_step() - 1), Error);
    history->go_to(history->first_step());
    machine.observe(nullptr);
    EXPECT_EQ(machine.run().status, 12);
  }
}

}  // namespace
}  // namespace rex64
