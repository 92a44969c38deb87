// The rex64 command: runs one program, and ends as it did.
#include <fmt/core.h>

#include <chrono>
#include <cstdio>

#include "command_line.hpp"
#include "compare_command.hpp"
#include "rex64/machine.hpp"
#include "status_file.hpp"

namespace rex64::cli {
namespace {

// As env, timeout and docker have them.
constexpr int own_failure = 125;
constexpr int cannot_run = 126;
constexpr int not_found = 127;

int exit_status(const Error& error) {
  if (error.kind() == Error::Kind::not_found) return not_found;
  return error.kind() == Error::Kind::cannot_run ? cannot_run : own_failure;
}

// As a shell shows it.
int exit_status(const Stop& stop) {
  if (stop.reason == Stop::Reason::limit) return own_failure;
  return stop.reason == Stop::Reason::killed ? 128 + stop.signal : stop.status;
}

void complain(const char* message) { std::fprintf(stderr, "rex64: %s\n", message); }

void print_report(const Stop& stop) {
  if (stop.fault || !stop.details.empty() || stop.reason == Stop::Reason::limit) complain(stop.message.c_str());
  for (const std::string& line : stop.details) std::fprintf(stderr, "  %s\n", line.c_str());
}

void print_statistics(const Statistics& statistics, double seconds) {
  std::string text;
  const auto add = [&](std::string_view name, const auto& value) { text += fmt::format("{:22}{}\n", name, value); };
  add("instructions:", statistics.instructions);
  add("seconds:", fmt::format("{:.3f}", seconds));
  add("million per second:", fmt::format("{:.1f}", static_cast<double>(statistics.instructions) / seconds / 1e6));
  add("syscalls:", statistics.syscalls);
  add("processes:", statistics.processes);
  add("threads:", statistics.threads);
  add("peak guest memory:", fmt::format("{} KiB", statistics.peak_memory / 1024));
  add("decoded:",
      fmt::format("{} instructions in {} blocks", statistics.instructions_decoded, statistics.blocks_decoded));
  add("code pages discarded:", statistics.code_pages_discarded);
  add("block cache flushes:", statistics.block_cache_flushes);
  add("TLB fills:", statistics.tlb_fills);
  add("compiled:",
      fmt::format("{} instructions into {}", statistics.instructions_compiled, statistics.host_instructions_emitted));
  add("run as native code:", statistics.native_instructions);
  for (const auto& [number, calls] : statistics.unsupported_syscalls) {
    add("unsupported syscall:",
        fmt::format("{}, {}", syscall_name(number), calls == 1 ? "once" : fmt::format("{} times", calls)));
  }
  std::fputs(text.c_str(), stderr);
}

Machine load(const Request& request) {
  try {
    Options options = request.options;
    options.stand_in = true;
    // A parent may expect a child to crash, and its output is then as on Linux, unless a person is looking.
    if (request.trace || shows_colours(stderr)) options.on_child_crash = print_report;
    Machine machine(options);
    machine.load(request.command);
    return machine;
  } catch (const Error& error) {
    StatusFile(request.status_file).write(error, exit_status(error));
    throw;
  }
}

[[noreturn]] void run(const Request& request) {
  const auto start = std::chrono::steady_clock::now();
  std::optional<trace::Trace> trace;
  if (request.trace) trace.emplace(*request.trace);
  std::optional<count::Count> count;
  if (request.counting) count.emplace(*request.counting, request.options, request.command);
  Machine machine = load(request);
  StatusFile status_file(request.status_file);  // After loading, so that the guest does not inherit it.
  const Stop stop = trace ? trace->run(machine) : count ? count->run(machine) : machine.run();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  print_report(stop);
  if (count) count->write(exit_status(stop));
  if (request.prints_statistics) print_statistics(machine.statistics(), time.count());
  status_file.write(stop, exit_status(stop), machine.statistics(), time.count());
  machine.exit_process(exit_status(stop), stop.signal);
}

}  // namespace
}  // namespace rex64::cli

int main(int argc, char** argv) {
  using namespace rex64::cli;
  try {
    if (argc > 1 && argv[1] == std::string_view("compare")) return run_compare({argv + 2, argv + argc});
    const auto request = parse_command_line({argv + std::min(argc, 1), argv + argc});
    if (request && request->debug) return rex64::debug::debug(request->options, request->command, *request->debug);
    if (request && !request->inspection) run(*request);
    if (request) rex64::inspect::inspect(request->command, request->options, *request->inspection);
    return 0;
  } catch (const rex64::Error& error) {
    complain(error.what());
    return exit_status(error);
  } catch (const std::exception& error) {
    complain(error.what());
    return own_failure;
  }
}
