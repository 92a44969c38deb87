// What rex64 count found, and its JSON. docs/counting.md describes the format.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace rex64::count {

// Their names are in released files, so they never change.
constexpr std::array<std::string_view, 11> event_names{"instructions", "loads",           "stores",     "branches",
                                                       "syscalls",     "string_elements", "l1i_misses", "l1d_misses",
                                                       "ll_misses",    "branch_misses",   "cycles"};

// A position in event_names.
using Event = std::size_t;
constexpr Event instructions = 0;
constexpr Event syscalls = 4;
constexpr Event first_modelled = 6;  // This one and the rest need --cache.
constexpr Event l1d_misses = 7;
constexpr Event cycles = 10;

// By Event. Those that a report lacks are zero.
using Figures = std::array<std::uint64_t, event_names.size()>;

// Names and paths are the guest's bytes, so escape them before printing.
struct Report {
  struct Thread {
    int tid = 0;
    Figures counts{};
    bool operator==(const Thread&) const = default;
  };
  struct Process {
    int pid = 0;
    std::string program;  // The last one that it ran, without its folder.
    Figures counts{};
    std::vector<Thread> threads{};
    bool operator==(const Process&) const = default;
  };
  // Static functions of different source files can have the same name and module.
  struct Function {
    std::string name;    // Without a symbol, such as "busybox+0x1a2b0".
    std::string module;  // The program or library, without its folder.
    std::string file{};  // Empty without debug information.
    std::uint32_t line = 0;
    std::uint64_t calls = 0;
    Figures self{};
    Figures inclusive{};
    bool operator==(const Function&) const = default;
  };
  struct Line {
    std::string file;
    std::uint32_t line = 0;
    Figures counts{};
    bool operator==(const Line&) const = default;
  };

  std::string producer;  // Such as "rex64 1.2.3".
  std::string name;      // Of the benchmark.
  std::vector<std::string> command;
  // The choices that counts depend on, by the names of their options. Two reports can be compared when these are equal.
  std::map<std::string, std::string> settings;

  int status = 0;      // As a shell shows it. A run has failed unless this is zero.
  std::string ending;  // How the program ended, as a line for a person.

  std::vector<Event> events;  // Those that were counted, in order. Instructions always are.
  Figures totals{};
  std::vector<Process> processes;   // These three are empty with --total-only.
  std::vector<Function> functions;  // Those with the most instructions of their own come first.
  std::vector<Line> lines;

  bool operator==(const Report&) const = default;
};

std::string to_json(const Report& report);
// In quotes, with whatever is not UTF-8 replaced.
std::string json_string(const std::string& text);
// Reads every version that was ever released. Throws Error, whose message is the cause, for anything else.
Report parse_report(std::string_view text);

}  // namespace rex64::count
