#include "tests/debug/debuggers.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <utility>

namespace rex64::test {
namespace {

Words debug_words(const Words& choice, const Words& commands, const Words& rest) {
  Words words{rex64_path(), "debug"};
  words.insert(words.end(), choice.begin(), choice.end());
  if (!host_runs_guests) words.insert(words.end(), {"--sysroot", REX64_SYSROOT});
  for (const std::string& command : commands) words.insert(words.end(), {"-e", command});
  words.insert(words.end(), rest.begin(), rest.end());
  return words;
}

}  // namespace

// Few machines have libc's debugging information, and reading it would be most of each test's time.
Words gdb_words(const Words& commands, const Words& rest) {
  return debug_words(
      {"--debugger-option=-nx", "--debugger-option=--init-eval-command=set debug-file-directory /nowhere",
       "--debugger-option=--init-eval-command=set style enabled off"},
      commands, rest);
}

Words lldb_words(const Words& commands, const Words& rest) {
  return debug_words({"--debugger", "lldb", "--debugger-option=--no-lldbinit", "--debugger-option=--no-use-colors"},
                     commands, rest);
}

std::string in_batch(Words words, Setting setting) {
  setting.time_limit = std::chrono::seconds(60);
  words.insert(words.begin() + 2, "--batch");
  words.insert(words.begin(), {"sh", "-c", "exec \"$@\" 2>&1", "sh"});
  const Outcome outcome = run(words, setting);
  return outcome.output + outcome.ending();
}

testing::AssertionResult has_in_order(const std::string& text, const Words& pieces) {
  std::size_t at = 0;
  for (const std::string& piece : pieces) {
    at = text.find(piece, at);
    if (at == std::string::npos)
      return testing::AssertionFailure() << "no \"" << piece << "\" where expected in:\n" << text;
    at += piece.size();
  }
  return testing::AssertionSuccess();
}

std::string after(const std::string& text, const std::string& prefix) {
  if (text.find(prefix) == std::string::npos) throw std::runtime_error("no \"" + prefix + "\" in:\n" + text);
  const std::string rest = text.substr(text.find(prefix) + prefix.size());
  return rest.substr(0, rest.find_first_of("\r\n"));
}

Terminal::Terminal(const Words& command) : screen_(posix_openpt(O_RDWR | O_NOCTTY)) {
  if (grantpt(screen_) != 0 || unlockpt(screen_) != 0) throw std::runtime_error("cannot make a terminal");
  pid_ = fork();
  if (pid_ != 0) return;
  setsid();
  const int terminal = open(ptsname(screen_), O_RDWR);
  const winsize size{1000, 200, 0, 0};
  ioctl(terminal, TIOCSCTTY, 0);
  ioctl(terminal, TIOCSWINSZ, &size);
  for (int stream = 0; stream < 3; ++stream) dup2(terminal, stream);
  close(terminal);
  close(screen_);
  std::signal(SIGINT, SIG_DFL);
  setenv("TERM", "xterm", 1);
  std::vector<const char*> words;
  for (const std::string& word : command) words.push_back(word.c_str());
  words.push_back(nullptr);
  execvp(words[0], const_cast<char**>(words.data()));
  _exit(127);
}

Terminal::~Terminal() {
  if (pid_ > 0 && kill(-pid_, SIGKILL) == 0) waitpid(pid_, nullptr, 0);
  close(screen_);
}

void Terminal::type(const std::string& keys) const {
  EXPECT_EQ(write(screen_, keys.data(), keys.size()), std::ssize(keys));
}

bool Terminal::read_more() {
  pollfd request{screen_, POLLIN, 0};
  if (poll(&request, 1, 60'000) != 1) throw std::runtime_error("nothing followed:\n" + unseen_);
  char bytes[4096];
  const ssize_t size = read(screen_, bytes, sizeof bytes);
  if (size > 0) unseen_.append(bytes, size);
  return size > 0;
}

std::string Terminal::await(const std::string& text) {
  while (unseen_.find(text) == std::string::npos) {
    if (!read_more()) throw std::runtime_error("no \"" + text + "\" in:\n" + unseen_);
  }
  const std::size_t at = unseen_.find(text);
  return std::exchange(unseen_, unseen_.substr(at + text.size())).substr(0, at);
}

int Terminal::await_exit(const std::string& keys) {
  int status = 0;
  while (waitpid(pid_, &status, WNOHANG) == 0) {
    if (pollfd request{screen_, POLLIN, 0}; poll(&request, 1, 10) == 1) read_more();
    std::ignore = write(screen_, keys.data(), keys.size());
  }
  pid_ = 0;
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

}  // namespace rex64::test
