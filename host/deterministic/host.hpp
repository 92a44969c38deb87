// A Host that wraps another and hides whatever could differ between two runs. docs/determinism.md lists it all.
#pragma once

#include <chrono>
#include <functional>

#include "host/deterministic/fixed_computer.hpp"

namespace rex64::host::deterministic {

struct Settings {
  u64 seed = 0;
  bool keeps_file_times = false;
  bool is_confined = false;  // Then paths are the same anyway, and an alias would lead out of the root.
  std::string sysroot{};
  std::optional<std::chrono::nanoseconds> timeout{};  // In real time.
  std::function<i64()> busy_time{};                   // The nanoseconds that the machine's work so far stands for.
};

class DeterministicHost : public FixedComputer {
 public:
  using FixedComputer::FixedComputer;

  // Call this before starting a program, which is at `path` and has `command` as its argv.
  // Returns the path by which the guest is to know it.
  virtual std::string introduce(const std::string& path, const std::vector<std::string>& command) = 0;
};

std::unique_ptr<DeterministicHost> wrap(std::unique_ptr<Host> outside, Settings settings);

}  // namespace rex64::host::deterministic
