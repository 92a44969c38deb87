// Backtraces of a running machine, with call frame tables that are whole, missing or damaged.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "rex64/machine.hpp"
#include "tests/support/command.hpp"

namespace rex64 {
namespace {

using test::Words;

const Words chain{"inner", "middle", "outer", "main"};

// The backtrace just before the guest's first fault.
Backtrace backtrace_at_fault(const std::string& program, const std::string& how) {
  struct Catcher : Observer {
    void on_signal(const SignalEvent& /*event*/) override { backtrace = machine.backtrace(); }
    Machine machine;
    Backtrace backtrace;
  } catcher;
  catcher.machine.load({program, how}, {});
  catcher.machine.observe(&catcher);
  catcher.machine.run();
  return catcher.backtrace;
}

Words functions_in(const Backtrace& backtrace, std::size_t most) {
  Words names;
  for (const StackFrame& frame : backtrace.frames) names.push_back(frame.function);
  names.resize(std::min(most, names.size()));
  return names;
}

// The static guest, after `change` has had its way with each byte of .eh_frame.
Backtrace backtrace_with_tables(const std::function<void(char&)>& change) {
  std::string bytes = test::read_file(REX64_GUESTS "/crash_static");
  const SymbolFile file({bytes.begin(), bytes.end()});
  const auto table = file.contents_of(".eh_frame");
  std::ranges::for_each(std::span(bytes).subspan(table.data() - file.contents().data(), table.size()), change);
  return backtrace_at_fault(test::ScratchFolder().write("changed", bytes), "null");
}

TEST(Backtrace, NeedsNoFramePointers) {
  const Backtrace backtrace = backtrace_at_fault(REX64_GUESTS "/crash_static", "null");
  ASSERT_EQ(functions_in(backtrace, 4), chain);
  EXPECT_EQ(backtrace.frames.back().function, "_start");
  EXPECT_EQ(std::ranges::count(backtrace.frames, true, &StackFrame::is_guess), 0);
  ASSERT_TRUE(backtrace.frames[0].line && backtrace.frames[2].line);
  EXPECT_TRUE(backtrace.frames[0].line->path.ends_with("crash.c"));
  EXPECT_EQ(backtrace.frames[2].line->number, backtrace.frames[0].line->number + 2);
}

TEST(Backtrace, FoldsRecursion) {
  const Backtrace backtrace = backtrace_at_fault(REX64_GUESTS "/crash_static", "recursion");
  ASSERT_LT(backtrace.frames.size(), 10U);
  const auto fold = std::ranges::max_element(backtrace.frames, {}, &StackFrame::folded);
  EXPECT_GT(fold->folded, 10'000U);
  EXPECT_EQ(fold[1].function, "main");
  EXPECT_EQ(fold[1].depth, fold->depth + fold->folded + 1);
}

TEST(Backtrace, SearchesTheStackWithoutTables) {
  const Backtrace backtrace = backtrace_with_tables([](char& byte) { byte = 0; });
  EXPECT_EQ(functions_in(backtrace, 2), Words(chain.begin(), chain.begin() + 2));
  EXPECT_EQ(std::ranges::count(backtrace.frames, "main", &StackFrame::function), 1);
}

TEST(Backtrace, SurvivesDamagedTables) {
  for (unsigned seed = 1; seed <= 20; ++seed) {
    std::mt19937 random(seed);
    const Backtrace backtrace = backtrace_with_tables([&](char& byte) {
      if (random() % (seed * 8) == 0) byte = static_cast<char>(random());
    });
    EXPECT_EQ(functions_in(backtrace, 1), Words{"inner"}) << "seed " << seed;
  }
}

}  // namespace
}  // namespace rex64
