// compare_with_linux PROGRAM [ARGS...] fails unless the program prints the same, and ends the same, under rex64.
#include <cstdio>
#include <exception>
#include <sstream>

#include "tests/support/command.hpp"

namespace {

using namespace rex64::test;

constexpr int skipped = 77;

Words lines_of(const Outcome& outcome) {
  Words lines;
  std::istringstream text(outcome.output + "\n" + outcome.ending());
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

void print_differences(Words expected, Words actual) {
  const std::size_t count = std::max(expected.size(), actual.size());
  expected.resize(count, "(nothing)");
  actual.resize(count, "(nothing)");
  for (std::size_t i = 0, printed = 0; i < count && printed < 20; ++i) {
    if (expected[i] == actual[i]) continue;
    std::printf("line %zu\n  Linux: %s\n  rex64: %s\n", i + 1, expected[i].c_str(), actual[i].c_str());
    ++printed;
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (!host_runs_guests) return skipped;
  const Words command(argv + 1, argv + argc);
  const Outcome native = run(command, {.folder = ScratchFolder().path()});
  // Two runs that agree in doing nothing prove nothing.
  if (native.timed_out || native.status == 127) {
    std::printf("The program does not run on Linux itself (%s):\n%s", native.ending().c_str(), native.errors.c_str());
    return 1;
  }
  const Outcome emulated = run_rex64(command, {.folder = ScratchFolder().path()});
  if (lines_of(native) == lines_of(emulated)) return 0;
  print_differences(lines_of(native), lines_of(emulated));
  std::printf("Standard error under rex64:\n%s", emulated.errors.c_str());
  return 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
