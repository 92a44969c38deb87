// Runs commands on a POSIX host.
#include "tests/support/command.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>

extern char** environ;

namespace rex64::test {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

int checked(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

struct Pipe {
  Pipe() { checked(pipe(ends.data()), "pipe"); }
  std::array<int, 2> ends{};
};

std::vector<char*> pointers_to(const Words& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// The command starts the same however the tests were started: with three descriptors, and default signal actions.
[[noreturn]] void become(const Words& command, const Setting& setting, std::array<int, 3> streams) {
  setsid();
  for (int stream = 0; stream < 3; ++stream) dup2(streams[stream], stream);
  for (int descriptor = 3; descriptor < 256; ++descriptor) close(descriptor);
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  const rlimit no_core_dumps{};
  setrlimit(RLIMIT_CORE, &no_core_dumps);

  const Words variables = setting.environment.value_or(Words{});
  std::vector<char*> environment = pointers_to(variables);
  if (setting.environment) environ = environment.data();
  const bool is_in_folder = setting.folder.empty() || chdir(setting.folder.c_str()) == 0;
  if (is_in_folder) execvp(command[0].c_str(), pointers_to(command).data());
  std::perror(command[0].c_str());
  _exit(127);
}

// Reads both streams to their ends. Returns false if the deadline comes first.
bool collect(std::array<pollfd, 2> streams, std::array<std::string*, 2> texts, Clock::time_point deadline) {
  while (streams[0].fd >= 0 || streams[1].fd >= 0) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    if (left.count() <= 0) return false;
    if (poll(streams.data(), streams.size(), static_cast<int>(left.count())) <= 0) continue;
    for (std::size_t i = 0; i < streams.size(); ++i) {
      if (streams[i].revents == 0) continue;
      std::array<char, 65536> buffer;
      const ssize_t size = read(streams[i].fd, buffer.data(), buffer.size());
      if (size > 0) texts[i]->append(buffer.data(), size);
      if (size == 0) streams[i].fd = -1;
    }
  }
  return true;
}

std::optional<int> wait_until(pid_t child, Clock::time_point deadline) {
  int status = 0;
  while (checked(waitpid(child, &status, WNOHANG), "waitpid") == 0) {
    if (Clock::now() >= deadline) return std::nullopt;
    usleep(500);
  }
  return status;
}

}  // namespace

std::string Outcome::ending() const {
  if (timed_out) return "timed out";
  return signal != 0 ? "signal " + std::to_string(signal) : "status " + std::to_string(status);
}

Outcome run(const Words& command, const Setting& setting) {
  const ScratchFolder scratch;
  const int input = checked(open(scratch.write("input", setting.input).c_str(), O_RDONLY), "open");
  const Pipe output;
  const Pipe errors;
  const pid_t child = checked(fork(), "fork");
  if (child == 0) become(command, setting, {input, output.ends[1], errors.ends[1]});
  for (const int descriptor : {input, output.ends[1], errors.ends[1]}) close(descriptor);

  Outcome outcome;
  const auto deadline = Clock::now() + setting.time_limit;
  const bool has_closed = collect({{{output.ends[0], POLLIN, 0}, {errors.ends[0], POLLIN, 0}}},
                                  {&outcome.output, &outcome.errors}, deadline);
  if (const auto status = has_closed ? wait_until(child, deadline) : std::nullopt) {
    if (WIFEXITED(*status)) outcome.status = WEXITSTATUS(*status);
    if (WIFSIGNALED(*status)) outcome.signal = WTERMSIG(*status);
  } else {
    outcome.timed_out = true;
    kill(-child, SIGKILL);
    waitpid(child, nullptr, 0);
  }
  for (const int descriptor : {output.ends[0], errors.ends[0]}) close(descriptor);
  return outcome;
}

Outcome run_rex64(Words arguments, const Setting& setting) {
  arguments.insert(arguments.begin(), rex64_path());
  Outcome outcome = run(arguments, setting);
  // No signal can end a process on Windows, and not every one Node, so there the status is what a shell would show.
  const char* const named_host = std::getenv("REX64_HOST");
  const std::string_view host = named_host ? named_host : "";
  if ((host == "windows" || host == "wasm") && outcome.status > 128 && outcome.status <= 128 + 64) {
    outcome.signal = std::exchange(outcome.status, -1) - 128;
  }
  // QEMU adds a line of its own when a signal ends the command.
  if (host.starts_with("linux-")) {
    outcome.errors.resize(std::min(outcome.errors.size(), outcome.errors.find("qemu: uncaught target signal")));
  }
  return outcome;
}

std::string rex64_path() {
  const char* const other = std::getenv("REX64_COMMAND");
  return other ? other : REX64_COMMAND;
}

ScratchFolder::ScratchFolder() : path_(fs::canonical(fs::temp_directory_path()) / "rex64-test-XXXXXX") {
  checked(mkdtemp(path_.data()) ? 0 : -1, "mkdtemp");
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string ScratchFolder::write(std::string_view name, std::string_view bytes, bool is_executable) const {
  const fs::path file = fs::path(path_) / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  if (is_executable) fs::permissions(file, fs::perms::owner_exec, fs::perm_options::add);
  return file;
}

std::string read_file(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

}  // namespace rex64::test
