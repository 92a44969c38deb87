// How a machine's Linux is set up.
#pragma once

#include <functional>
#include <limits>
#include <string>

#include "emu/cpu_model.hpp"
#include "emu/engine.hpp"
#include "syscalls/abi/time.hpp"

namespace rex64::sys {

struct Crash;

// Each limit covers all of the machine's processes together.
struct Options {
  static constexpr u64 unlimited = std::numeric_limits<u64>::max();

  emu::CpuModel cpu = emu::CpuModel::x86_64_v3;
  emu::Engine engine = emu::Engine::automatic;
  std::string sysroot;  // Searched first for absolute paths. Empty for none.
  std::string root;     // The guest's "/", which it cannot leave. Empty for the host's own.
  bool network = true;
  bool loads_low = false;         // See loader::Launch.
  bool is_deterministic = false;  // The host is one of host/deterministic.
  u64 max_instructions = unlimited;
  u64 max_memory = unlimited;
  u64 max_output = unlimited;
  u64 max_tasks = 8192;  // Threads and zombies count. Past it, fork and clone fail with EAGAIN.
  Nanoseconds timeout = never;
  std::function<void(const Crash&)> on_child_crash{};  // For any process but the first.

  bool is_confined() const { return !root.empty(); }
};

}  // namespace rex64::sys
