// Runs a script on the host, in a folder of its own, for tests in which the host and a guest meet.
#pragma once

#include <gtest/gtest.h>

#include "tests/support/command.hpp"

namespace rex64::test {

class ShellTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!host_runs_guests) GTEST_SKIP() << "The guest is the host's own BusyBox.";
  }

  // The script can use $rex64, $busybox and $outside. Its errors come with its output.
  std::string shell(const std::string& script) const {
    const std::string start = "exec 2>&1; rex64=$1 outside=$2 busybox=$(command -v busybox)\n";
    const Outcome outcome =
        run({"sh", "-c", start + script, "sh", rex64_path(), std::string(REX64_GUESTS) + "/outside"},
            {.folder = folder_.path(), .time_limit = std::chrono::seconds{60}});
    EXPECT_FALSE(outcome.timed_out);
    return outcome.output;
  }

  ScratchFolder folder_;
};

}  // namespace rex64::test
