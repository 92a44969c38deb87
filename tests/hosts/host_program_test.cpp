// A guest executes a program of the host's own.
#include <gtest/gtest.h>

#include "tests/hosts/sysroot.hpp"

namespace rex64::test {
namespace {

constexpr const char* tool = REX64_GUESTS "/host_tool";

class HostProgram : public WithSysroot {
 protected:
  void SetUp() override {
    if (run({tool, "exit", "7"}).status != 7) GTEST_SKIP() << "This kernel runs no 32-bit programs.";
    WithSysroot::SetUp();
  }

  static std::string output_of(const std::string& script) {
    return run_shell(std::string("tool='") + tool + "'\n" + script).output;
  }
};

TEST_F(HostProgram, JoinsPipelinesOfGuestsAndOfItsOwnKind) {
  EXPECT_EQ(output_of("seq 1 30000 | $tool cat | $tool cat | wc -l"), "30000\n");
}

TEST_F(HostProgram, FollowsRedirections) {
  EXPECT_EQ(output_of("$tool echo a >f; echo b >>f; $tool echo c >>f; $tool echo d >/dev/null; $tool cat <f"),
            "a\nb\nc\n");
}

TEST_F(HostProgram, LeavesInputThatItDoesNotRead) {
  EXPECT_EQ(output_of("seq 1 3 | while read n; do $tool echo $n; done"), "1\n2\n3\n");
}

TEST_F(HostProgram, GetsTheGuestsEnvironment) { EXPECT_EQ(output_of("env -i A=1 $tool env"), "A=1\n"); }

TEST_F(HostProgram, InterpretsScriptsFromTheGuestsFolder) {
  EXPECT_EQ(output_of("mkdir d; cd d; ln -s $tool t; echo '#!./t echo' >s; chmod +x s; ./s word"), "./s\nword\n");
}

TEST_F(HostProgram, GivesItsStatusToItsParent) {
  EXPECT_EQ(output_of("$tool exit 3; echo $?; ($tool yes; echo $? >status) | head -n 1; cat status"), "3\ny\n141\n");
  EXPECT_EQ(run_shell(std::string("exec '") + tool + "' exit 5").ending(), "status 5");
}

TEST_F(HostProgram, IsWatchedAndSignalledAsOnLinux) {
  const std::string guest = REX64_GUESTS "/call_host";
  EXPECT_EQ(run_rex64({guest, tool}).output, "spawn 0\nbefore after\nstatus 0\nspawn 0\nstatus 0x137f\nstatus 0xa\n");
}

TEST_F(HostProgram, IsRefusedToAGuestWithBounds) {
  const std::string guest = REX64_GUESTS "/call_host";
  for (Words words : std::vector<Words>{{"--root", "/"},
                                        {"--no-network"},
                                        {"--timeout", "100"},
                                        {"--max-instructions", "1000000000"},
                                        {"--max-memory", "1000000000"},
                                        {"--max-output", "1000000"}}) {
    words.insert(words.end(), {guest, tool});
    EXPECT_EQ(run_rex64(words).output, "spawn 8\n") << words[0];  // ENOEXEC
  }
}

}  // namespace
}  // namespace rex64::test
