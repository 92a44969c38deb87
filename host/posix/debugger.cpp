// A debugger is a child in our own job, so that the terminal's keys reach us both.
#include "host/debugger.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "host/posix/errors.hpp"
#include "host/socket_link.hpp"

extern char** environ;

namespace rex64::host {
namespace {

sigset_t set_of(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

void change_mask(int how, std::initializer_list<int> signals) {
  const sigset_t set = set_of(signals);
  sigprocmask(how, &set, nullptr);
}

bool take_if_pending(int signal) {
  sigset_t pending;
  sigpending(&pending);
  const sigset_t only = set_of({signal});
  return sigismember(&pending, signal) == 1 && sigwait(&only, &signal) == 0;
}

Result<pid_t> spawn(std::vector<std::string> command, bool is_quiet) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (is_quiet) posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  const sigset_t none = set_of({});
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  pid_t pid = 0;
  const int error = posix_spawnp(&pid, words[0], &actions, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return from_host_errno(error);
  return pid;
}

class ChildDebugger final : public DebuggerProcess {
 public:
  ChildDebugger(pid_t pid, std::optional<termios> modes) : pid_(pid), spare_modes_(modes) {
    change_mask(SIG_BLOCK, {SIGINT, SIGQUIT});
  }
  ChildDebugger(const ChildDebugger&) = delete;
  ChildDebugger& operator=(const ChildDebugger&) = delete;
  ~ChildDebugger() override {
    for (const int signal : {SIGINT, SIGQUIT}) take_if_pending(signal);
    change_mask(SIG_UNBLOCK, {SIGINT, SIGQUIT});
  }

  std::optional<int> status() override { return await(WNOHANG); }
  int wait() override { return *await(0); }

  void give_terminal_to_guest(bool holds_debugger) override {
    if (!spare_modes_ || has_guest_terminal_) return;
    take_if_pending(SIGINT);  // It was pressed at the debugger's prompt.
    is_held_ = holds_debugger && !status_ && kill(pid_, SIGSTOP) == 0;
    if (is_held_) await(WUNTRACED);
    swap_modes();
  }

  void give_terminal_to_debugger() override {
    if (!has_guest_terminal_) return;
    swap_modes();
    if (std::exchange(is_held_, false) && !status_) kill(pid_, SIGCONT);
  }

  void attend_to_keyboard() override {
    if (is_held_ && take_if_pending(SIGINT)) give_terminal_to_debugger();
  }

 private:
  std::optional<int> await(int options) {
    int status = 0;
    if (status_ || uninterrupted([&] { return waitpid(pid_, &status, options); }) == 0 || WIFSTOPPED(status))
      return status_;
    return status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }

  void swap_modes() {
    termios present{};
    if (tcgetattr(STDIN_FILENO, &present) == 0 && tcsetattr(STDIN_FILENO, TCSANOW, &*spare_modes_) == 0)
      spare_modes_ = present;
    has_guest_terminal_ = !has_guest_terminal_;
  }

  pid_t pid_;
  std::optional<int> status_;
  std::optional<termios> spare_modes_;  // Of whichever side does not have the terminal. None without a terminal.
  bool has_guest_terminal_ = false;
  bool is_held_ = false;
};

std::optional<termios> modes_if_in_foreground() {
  termios modes{};
  if (tcgetpgrp(STDIN_FILENO) != getpgrp() || tcgetattr(STDIN_FILENO, &modes) != 0) return std::nullopt;
  return modes;
}

Result<std::unique_ptr<Link>> listen_at(const SocketAddress& address) {
  change_mask(SIG_BLOCK, {SIGPIPE, SIGXFSZ});  // The debugged guest gets these from its failing call. We must live on.
  return make_socket_link(address);
}

}  // namespace

Result<std::unique_ptr<Link>> listen_on_loopback(u16 port) { return listen_at(loopback_address(port)); }
Result<std::unique_ptr<Link>> listen_at_path(const std::string& path) { return listen_at({af_unix, path}); }

Result<std::unique_ptr<DebuggerProcess>> start_debugger(const std::vector<std::string>& command) {
  const std::optional<termios> modes = modes_if_in_foreground();
  return std::make_unique<ChildDebugger>(REX64_TRY(spawn(command, false)), modes);
}

Result<int> run_quietly(const std::vector<std::string>& command) {
  return ChildDebugger(REX64_TRY(spawn(command, true)), std::nullopt).wait();
}

std::string host_path(const std::string& path) { return path; }

}  // namespace rex64::host
