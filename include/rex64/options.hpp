// How a machine is set up.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rex64/sandbox.hpp"

namespace rex64 {

struct Stop;

/// How code is run. A guest cannot tell. Hosts other than x86-64 and AArch64 always interpret.
enum class Engine {
  interpreter,
  automatic,  ///< Hot code is compiled to the host's.
  native,     ///< All code is, when it is first used.
};

/// The processor that the guest sees: what CPUID reports, and which instructions raise SIGILL.
enum class Cpu { x86_64, x86_64_v2, x86_64_v3 };

/// The psABI's name for the level, such as "x86-64-v2".
std::string_view name_of(Cpu cpu);

/// Fixes all that a guest can sense, so that a run depends on the program and its input alone.
struct Determinism {
  std::uint64_t seed = 0;  ///< Of all randomness.
  /// The guest's, as NAME=VALUE words. The one given to Machine::load() then only serves to find the program.
  std::vector<std::string> environment{};
  /// Files show when they were really modified, as an incremental build needs.
  bool keeps_file_times = false;
};

/// Each limit covers all of a machine's processes together.
struct Options {
  Engine engine = Engine::automatic;
  Cpu cpu = Cpu::x86_64_v3;

  /// A folder that is searched first for absolute paths: x86-64 libraries, on a host that has none.
  std::string sysroot{};
  /// The guest's "/", which it cannot leave. Without one, a guest has all the rights of its user.
  std::string root{};
  bool network = true;
  /// Position-independent programs load at 0x108000, as under Valgrind, and not where Linux puts them.
  bool loads_low = false;
  std::optional<Determinism> deterministic{};
  /// In place of the host's files, terminal, network and clocks. It excludes `deterministic` and `stand_in`.
  std::optional<Sandbox> sandbox{};

  std::optional<std::uint64_t> max_instructions{};
  std::optional<std::uint64_t> max_memory{};     ///< In bytes that the guest has touched; reserving is free.
  std::optional<std::uint64_t> max_output{};     ///< In bytes.
  std::optional<std::uint64_t> max_processes{};  ///< Threads count too. Past it, fork and clone fail with EAGAIN.
  std::optional<std::chrono::nanoseconds> timeout{};

  /// Hears of the first ten processes, other than the program's own, that a fault or abort() kills.
  /// It may not use the machine.
  std::function<void(const Stop&)> on_child_crash{};

  /// This process stands for the guest: signals sent to it go to the guest, and it stops when the guest does.
  /// Only one machine in a process may ask for this.
  bool stand_in = false;
};

}  // namespace rex64
