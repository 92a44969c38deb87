// Whole programs through the public API, from making the machine to the exit. Items are guest instructions.
#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "rex64/machine.hpp"

namespace {

// Guests inherit our standard output, which is also where the report goes.
class SilencedOutput {
 public:
  SilencedOutput() {
    std::fflush(stdout);
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    close(nowhere);
  }
  SilencedOutput(const SilencedOutput&) = delete;
  SilencedOutput& operator=(const SilencedOutput&) = delete;
  ~SilencedOutput() {
    dup2(original_, STDOUT_FILENO);
    close(original_);
  }

 private:
  int original_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
};

void program(benchmark::State& state, const std::vector<std::string>& command) {
  if (chdir(REX64_WORKLOADS) != 0) return state.SkipWithError("the workloads are not built");
  const SilencedOutput silence;
  while (state.KeepRunning()) {
    rex64::Machine machine({.engine = state.range(0) ? rex64::Engine::automatic : rex64::Engine::interpreter});
    machine.load(command, {});
    const rex64::Stop stop = machine.run();
    if (stop.reason != rex64::Stop::Reason::exited || stop.status != 0)
      return state.SkipWithError(stop.message.c_str());
    state.SetItemsProcessed(state.items_processed() + static_cast<std::int64_t>(machine.statistics().instructions));
  }
}

constexpr auto on_both_engines = [](auto* benchmark) {
  benchmark->ArgName("compiled")->DenseRange(0, 1)->Unit(benchmark::kMillisecond);
};

BENCHMARK_CAPTURE(program, hello, {"./hello"})->Apply(on_both_engines);
BENCHMARK_CAPTURE(program, gzip, {"./busybox", "gzip", "-c", "text.txt"})->Apply(on_both_engines);
BENCHMARK_CAPTURE(program, lua, {"./lua", "trees.lua"})->Apply(on_both_engines);
BENCHMARK_CAPTURE(program, sqlite, {"./sqlite"})->Apply(on_both_engines);
BENCHMARK_CAPTURE(program, orbits, {"./orbits"})->Apply(on_both_engines);
BENCHMARK_CAPTURE(program, go, {"./records"})->Apply(on_both_engines);

}  // namespace
