// Goes to random steps of whole programs, and finds what the forward run had there.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "tests/history/symbols.hpp"
#include "tests/support/command.hpp"

namespace rex64 {
namespace {

using u64 = std::uint64_t;
constexpr u64 page_size = 4096;

struct ThreadState {
  Thread thread;
  Registers registers;
  std::string program;
  std::string mappings{};
  std::map<u64, std::size_t> pages{};  // A hash of each that is present or shared.
};

struct State {
  u64 step;
  std::vector<ThreadState> threads{};
};

State state_of(Machine& machine, const History& history) {
  State state{history.step()};
  std::string page(page_size, '\0');
  for (const Thread& thread : machine.threads()) {
    machine.select_thread(thread.tid);
    const bool is_first = state.threads.empty() || state.threads.back().thread.pid != thread.pid;
    ThreadState& seen = state.threads.emplace_back(ThreadState{thread, machine.registers(), machine.program().path});
    for (const Mapping& mapping : is_first ? machine.mappings() : std::vector<Mapping>()) {
      seen.mappings += testing::PrintToString(std::tuple(mapping.start, mapping.end, mapping.readable, mapping.writable,
                                                         mapping.executable, mapping.shared, mapping.name));
      for (u64 address = mapping.start; mapping.readable && address < mapping.end; address += page_size) {
        if (!mapping.shared && !machine.is_page_present(address)) continue;
        const std::size_t size = machine.read_memory(address, std::as_writable_bytes(std::span(page)));
        if (size != 0) seen.pages[address] = std::hash<std::string>()(page);
      }
    }
  }
  return state;
}

void expect_same(const State& found, const State& expected) {
  SCOPED_TRACE("step " + std::to_string(expected.step));
  ASSERT_EQ(found.step, expected.step);
  ASSERT_EQ(found.threads.size(), expected.threads.size());
  for (std::size_t i = 0; i < found.threads.size(); ++i) {
    const ThreadState &a = found.threads[i], &b = expected.threads[i];
    ASSERT_TRUE(a.thread == b.thread && a.registers == b.registers) << "thread " << b.thread.tid;
    ASSERT_EQ(a.program, b.program);
    ASSERT_EQ(a.mappings, b.mappings);
    ASSERT_EQ(a.pages.size(), b.pages.size());
    const auto different = std::ranges::mismatch(a.pages, b.pages).in2;
    ASSERT_TRUE(different == b.pages.end()) << "page " << std::hex << different->first;
  }
}

class Replay : public testing::Test, protected Observer {
 protected:
  // Stops after a random number of instructions, and at some syscalls, since that is where things happen.
  void record(const std::vector<std::string>& command, u64 longest_stride, const HistoryLimits& limits = {}) {
    machine.load(command, {});
    history = &machine.record(limits);
    machine.observe(this);
    states.push_back(state_of(machine, *history));
    Stop stop;
    while (!(stop = machine.run_for(1 + random() % longest_stride)).has_ended()) {
      if (stop.reason == Stop::Reason::waiting) {
        machine.wait();
      } else if (history->step() > states.back().step) {
        states.push_back(state_of(machine, *history));
      }
    }
    machine.observe(nullptr);
    ASSERT_EQ(stop.message, "exited with status 0");
  }

  void visit_at_random() {
    std::vector<const State*> order;
    order.reserve(states.size());
    for (const State& state : states) order.push_back(&state);
    std::ranges::shuffle(order, random);
    for (const State* const state : order) {
      ASSERT_EQ(history->go_to(state->step), History::Arrival::arrived);
      ASSERT_NO_FATAL_FAILURE(expect_same(state_of(machine, *history), *state));
    }
  }

  void on_syscall(const SyscallEvent& call) override {
    if (call.phase == SyscallEvent::Phase::entered && random() % 32 == 0) machine.pause();
  }

  test::ScratchFolder folder;
  const std::vector<std::string> medley{REX64_GUESTS "/medley", folder.path()};
  std::mt19937_64 random{7};  // NOLINT(bugprone-random-generator-seed): failures must repeat.
  Machine machine;
  History* history = nullptr;
  std::vector<State> states;
};

TEST_F(Replay, FindsEachStateAgainAndRepeatsNoWrite) {
  ASSERT_NO_FATAL_FAILURE(record(medley, 500'000));
  ASSERT_GT(states.size(), 100U);
  folder.write("mapped", "changed since");
  ASSERT_NO_FATAL_FAILURE(visit_at_random());

  history->go_to(0);
  for (const State& state : states) {
    ASSERT_EQ(machine.run_for(state.step - history->step()).reason, Stop::Reason::paused);
    ASSERT_NO_FATAL_FAILURE(expect_same(state_of(machine, *history), state));
  }
  EXPECT_EQ(machine.run().message, "exited with status 0");
  EXPECT_FALSE(history->is_in_past());
  EXPECT_EQ(test::read_file(folder.path() + "/diary"), "round 0\nround 1\n");
  EXPECT_EQ(test::read_file(folder.path() + "/mapped"), "changed since");
}

TEST_F(Replay, NeedsLittleMemory) {
  ASSERT_NO_FATAL_FAILURE(record(medley, 2'000'000, {.memory = 1 << 20}));
  EXPECT_GT(history->usage().disk, 0U);
  visit_at_random();
}

TEST_F(Replay, FollowsADynamicShellThroughAPipeline) {
  if (!test::host_runs_guests) GTEST_SKIP() << "it uses the host's own programs";
  ASSERT_NO_FATAL_FAILURE(
      record({"/bin/sh", "-c", "seq 3000 | sort -r | tail -n 3 > " + folder.path() + "/out"}, 200'000));
  ASSERT_NO_FATAL_FAILURE(visit_at_random());
  EXPECT_EQ(test::read_file(folder.path() + "/out"), "100\n10\n1\n");
}

// Watching a page makes its instructions take other paths through the processor.
TEST_F(Replay, IsTheSameUnderAnObserver) {
  ASSERT_NO_FATAL_FAILURE(record(medley, 2'000'000));
  history->go_to(0);
  const u64 text = test::range_of(machine, "text").start;
  Observer idle;
  machine.observe(&idle, {.reads = {{text + 5000, text + 5001}}});
  for (const State& state : states) {
    machine.run_for(state.step - history->step());
    ASSERT_NO_FATAL_FAILURE(expect_same(state_of(machine, *history), state));
  }
  machine.observe(nullptr);
}

}  // namespace
}  // namespace rex64
