// How the emulator looks to the processes around it: signals, stops, survivors and job control on a terminal.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "tests/support/command.hpp"

namespace rex64::test {
namespace {

// The guests are the host's own shells and tools.
class Outside : public testing::Test {
 protected:
  void SetUp() override {
    if (!host_runs_guests) GTEST_SKIP();
  }

  // `script` runs on the host with rex64 as $0 and `guest_script` as $1. It has a FIFO named gate.
  std::string output_of(const std::string& script, const std::string& guest_script) {
    const Outcome outcome =
        run({"sh", "-c", "mkfifo gate; " + script, rex64_path(), guest_script}, {.folder = folder.path()});
    EXPECT_FALSE(outcome.timed_out);
    return outcome.output;
  }

  ScratchFolder folder;
};

TEST_F(Outside, KillReachesAHandler) {
  EXPECT_EQ(output_of(R"("$0" sh -c "$1" & read x <gate; kill -USR1 $!; wait $!; echo $?)",
                      "trap 'exit 7' USR1; echo >gate; while :; do :; done"),
            "7\n");
}

TEST_F(Outside, AFatalSignalLeavesNoPipelineBehind) {
  EXPECT_EQ(
      output_of(R"("$0" sh -c "$1" & read x <gate; kill $!; wait $!; echo $?)", "(echo >gate; exec sleep 1000) | cat"),
      "143\n");
}

TEST_F(Outside, AStoppedGuestStillMeetsItsTimeLimit) {
  EXPECT_EQ(output_of(R"("$0" --timeout 0.2 sh -c "$1"; echo $?)", "kill -STOP $$"), "125\n");
}

TEST_F(Outside, IgnoredSignalsAreInherited) {
  EXPECT_EQ(output_of(R"(trap '' HUP; "$0" sh -c "$1")", "kill -HUP $$; echo alive"), "alive\n");
}

TEST_F(Outside, TheStatusComesBackWhileChildrenGoOn) {
  EXPECT_EQ(output_of(R"("$0" sh -c "$1"; echo $?; echo late >gate)", "cat gate & exit 3"), "3\nlate\n");
}

TEST_F(Outside, AQuietSurvivorHoldsNoPipeOpen) {
  EXPECT_EQ(output_of(R"(echo $("$0" sh -c "$1" 2>&1); echo >gate)", "cat gate >/dev/null 2>&1 & echo early"),
            "early\n");
}

TEST_F(Outside, AGuestSignalsAHostProcessUnlessItIsConfined) {
  EXPECT_EQ(output_of(R"(sleep 1000 & "$0" --root / sh -c "$1" $!; "$0" sh -c "$1" $!; wait $!; echo $?)",
                      "kill $0 2>&-; echo $?"),
            "1\n0\n143\n");
}

// A command on a new pseudo-terminal, as its session's leader.
class Terminal {
 public:
  explicit Terminal(const Words& command) : master_(posix_openpt(O_RDWR | O_NOCTTY)) {
    EXPECT_TRUE(grantpt(master_) == 0 && unlockpt(master_) == 0);
    leader_ = fork();
    if (leader_ == 0) become(command);
  }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() {
    close(master_);
    kill(leader_, SIGKILL);
    waitpid(leader_, nullptr, 0);
  }

  // Types the keys, and reads on to the end of `answer`.
  testing::AssertionResult answers(std::string_view keys, std::string_view answer) {
    constexpr int patience_ms = 60'000;
    EXPECT_EQ(write(master_, keys.data(), keys.size()), std::ssize(keys));
    while (screen_.find(answer) == std::string::npos) {
      pollfd request{master_, POLLIN, 0};
      std::array<char, 4096> bytes{};
      const ssize_t size = poll(&request, 1, patience_ms) == 1 ? read(master_, bytes.data(), bytes.size()) : 0;
      if (size <= 0) return testing::AssertionFailure() << "no \"" << answer << "\" in: " << screen_;
      screen_.append(bytes.data(), size);
    }
    screen_.erase(0, screen_.find(answer) + answer.size());
    return testing::AssertionSuccess();
  }

  void resize(unsigned short rows, unsigned short columns) const {
    const winsize size{rows, columns, 0, 0};
    ioctl(master_, TIOCSWINSZ, &size);
  }

 private:
  [[noreturn]] void become(Words command) const {
    setsid();
    const int slave = open(ptsname(master_), O_RDWR);
    for (int stream = 0; stream < 3; ++stream) dup2(slave, stream);
    close(master_);
    for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
    command.insert(command.begin(), {"env", "PS1=ready>", "TERM=dumb", "HISTFILE=/dev/null"});
    std::vector<char*> words;
    for (std::string& word : command) words.push_back(word.data());
    words.push_back(nullptr);
    execvp(words[0], words.data());
    _exit(127);
  }

  int master_;
  pid_t leader_;
  std::string screen_;
};

// `prefix` goes before each job. What a job prints is never spelled as in its command, which the terminal echoes.
void expect_job_control(Terminal& terminal, const std::string& prefix) {
  ASSERT_TRUE(terminal.answers("", "ready>"));
  ASSERT_TRUE(terminal.answers(prefix + "sh -c 'echo $((6*7)); tr a-z A-Z; exit'\n", "42"));
  ASSERT_TRUE(terminal.answers("one\n", "ONE"));
  ASSERT_TRUE(terminal.answers("\x1a", "Stopped"));
  ASSERT_TRUE(terminal.answers("bg; wait; jobs -l\n", "Stopped (tty input)"));
  ASSERT_TRUE(terminal.answers("fg\n", "exit'"));
  ASSERT_TRUE(terminal.answers("two\n", "TWO"));
  ASSERT_TRUE(terminal.answers("\x03", "ready>"));
  ASSERT_TRUE(terminal.answers("echo status=$?\n", "status=130"));

  ASSERT_TRUE(
      terminal.answers(prefix + "sh -c 'trap \"stty size; exit\" WINCH; echo $((6*8)); while :; do :; done'\n", "48"));
  terminal.resize(33, 111);
  ASSERT_TRUE(terminal.answers("", "33 111"));
}

TEST_F(Outside, AnEmulatedBashControlsItsJobs) {
  Terminal terminal({rex64_path(), "bash", "--norc", "-i"});
  expect_job_control(terminal, "");
}

TEST_F(Outside, TheHostsBashControlsAnEmulatedJob) {
  Terminal terminal({"bash", "--norc", "-i"});
  expect_job_control(terminal, rex64_path() + " ");
}

}  // namespace
}  // namespace rex64::test
