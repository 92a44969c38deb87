// Runs commands as a user would, with a time limit, and collects what they print.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rex64::test {

using Words = std::vector<std::string>;

struct Setting {
  std::string input{};                   // Standard input, as a file.
  std::string folder{};                  // The working folder; by default, the test's own.
  std::optional<Words> environment{};    // NAME=VALUE words; by default, the test's own.
  std::chrono::seconds time_limit{120};  // Then the command's process group is killed.
};

struct Outcome {
  std::string output;
  std::string errors;
  int status = -1;  // The exit status, or -1 when a signal ended the command.
  int signal = 0;
  bool timed_out = false;

  std::string ending() const;  // "status 0", "signal 11" or "timed out".
};

// Searches PATH, and waits until the command has ended and every process has closed its output.
Outcome run(const Words& command, const Setting& setting = {});
Outcome run_rex64(Words arguments, const Setting& setting = {});

// The command that the build made, unless the variable REX64_COMMAND names another.
std::string rex64_path();

// Whether guests can also run without the emulator here.
constexpr bool host_runs_guests =
#if defined(__x86_64__) && defined(__linux__)
    true;
#else
    false;
#endif

// An empty folder that is removed with this object.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path() const { return path_; }
  // Makes the file, and any folders that lead to it, and returns its path.
  std::string write(std::string_view name, std::string_view bytes, bool is_executable = false) const;

 private:
  std::string path_;
};

std::string read_file(const std::string& path);

}  // namespace rex64::test
