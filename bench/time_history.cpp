// time_history PROGRAM [ARG...] prints what debugging costs, in CPU time, to standard error.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <ctime>

#include "rex64/machine.hpp"

namespace {

using namespace rex64;
using Command = std::vector<std::string>;

constexpr std::uint64_t page_size = 4096;

Machine interpreter() { return Machine({.engine = Engine::interpreter}); }

double seconds_of(auto action) {
  const std::clock_t start = std::clock();
  action();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

// As under a debugger. Nothing stops the run.
double time_recorded(const Command& command, std::uint64_t watched) {
  Observer observer;
  Machine machine = interpreter();
  machine.load(command, {});
  machine.record();
  const std::uint64_t entry = machine.now().address;
  machine.observe(&observer, {.writes = {{watched, watched + 8}}, .breakpoints = {entry}, .syscalls = false});
  return seconds_of([&] { machine.run(); });
}

void time_going_back(const Command& command, double seconds_per_step) {
  Machine machine = interpreter();
  machine.load(command, {});
  History& history = machine.record();
  machine.run();
  const HistoryLimits usage = history.usage();
  double first = 0;
  double later = 0;
  constexpr int places = 10;
  constexpr int steps = 100;
  for (int place = places; place > 0; --place) {
    const auto go_back = [&] { history.go_to(history.last_step() / places * place - 1); };
    first = std::max(first, seconds_of(go_back));
    later += seconds_of([&] {
      for (int i = 0; i < steps; ++i) history.step_back();
    });
  }
  fmt::print(stderr, "  history: {} MiB of memory, {} MiB of disk\n", usage.memory >> 20, usage.disk >> 20);
  fmt::print(stderr,
             "  the slowest of {} jumps: {:.1f} million instructions' time; each step back from there: {:.2f} ms\n",
             places, first / seconds_per_step / 1e6, later / (places * steps) * 1e3);
}

}  // namespace

int main(int argc, char** argv) try {
  const Command command(argv + 1, argv + argc);
  Machine machine = interpreter();
  machine.load(command, {});
  const double plain = seconds_of([&] { machine.run(); });
  const std::uint64_t instructions = machine.statistics().instructions;

  machine = interpreter();
  machine.load(command, {});
  const std::uint64_t code = machine.now().address;
  while (machine.statistics().instructions < instructions / 2) {
    if (machine.run_for(instructions / 2 - machine.statistics().instructions).reason == Stop::Reason::waiting)
      machine.wait();
  }
  const std::uint64_t stack_page = machine.registers().rsp & ~std::uint64_t{page_size - 1};

  fmt::print(stderr, "{}: {} million instructions in {:.2f} s\n", command[0], instructions / 1'000'000, plain);
  const std::pair<const char*, std::uint64_t> places[] = {
      {"a quiet page", code},
      {"above the busy part of the stack", stack_page + page_size - 8},
      {"below the busy part of the stack", stack_page}};
  for (const auto& [name, watched] : places) {
    fmt::print(stderr, "  recorded, watching {}: {:.2f} times\n", name, time_recorded(command, watched) / plain);
  }
  time_going_back(command, plain / static_cast<double>(instructions));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
