// Runs the programs of guests/, which check themselves: under rex64, and on Linux to show that they check the truth.
#include <gtest/gtest.h>

#include "tests/support/command.hpp"

namespace rex64::test {
namespace {

class Guest : public testing::TestWithParam<std::string> {
 protected:
  static void expect_pass(Words command) {
    const ScratchFolder folder;
    command.push_back(REX64_GUESTS "/" + GetParam());
    const Outcome outcome = run(command, {.folder = folder.path()});
    EXPECT_EQ(outcome.output + outcome.errors, "");
    EXPECT_EQ(outcome.ending(), "status 0");
  }
};

TEST_P(Guest, PassesUnderRex64) { expect_pass({rex64_path()}); }

TEST_P(Guest, PassesOnLinux) {
  if (!host_runs_guests || GetParam() == "legacy") GTEST_SKIP();
  expect_pass({});
}

INSTANTIATE_TEST_SUITE_P(All, Guest, testing::Values("clocks", "legacy", "memory", "processes", "signals", "threads"),
                         [](const auto& guest) { return guest.param; });

TEST(Signals, FramesNeedNoXsave) {
  const Outcome outcome = run_rex64({"--cpu", "x86-64", REX64_GUESTS "/signals"});
  EXPECT_EQ(outcome.output + outcome.ending(), "status 0");
}

}  // namespace
}  // namespace rex64::test
