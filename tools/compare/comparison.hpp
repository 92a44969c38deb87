// What changed between two reports of rex64 count, or two folders of them.
#pragma once

#include <optional>

#include "report.hpp"

namespace rex64::compare {

struct Settings {
  std::string old_path;
  std::string new_path;
  count::Event event = count::instructions;
  std::uint64_t max_increase = 0;  // In billionths of the old figure.
  std::size_t top = 10;            // How many functions to show for each benchmark.
  bool allows_failed = false;
};

constexpr std::uint64_t billionths_per_percent = 10'000'000;

struct Change {
  std::uint64_t before = 0;
  std::uint64_t after = 0;

  std::uint64_t size() const { return after > before ? after - before : before - after; }
  bool exceeds(std::uint64_t max_increase) const;
};

struct FunctionChange {
  std::string name;
  std::string module;  // Empty for the program itself.
  Change self;
};

struct Benchmark {
  enum class Verdict { regressed, within_limit, improved, added, removed, unchanged };  // The worst comes first.

  std::string name;
  Verdict verdict = Verdict::unchanged;
  Change total{};
  std::vector<FunctionChange> functions{};  // Those that moved most.
  std::size_t other_functions = 0;          // That moved too.
  std::vector<std::string> notes{};         // What else may explain a change.
};

// These throw Error for reports that cannot be read, or were made in different ways.
Benchmark compare_reports(const count::Report& before, const count::Report& after, const Settings& settings);
std::vector<Benchmark> compare_paths(const Settings& settings);  // The worst comes first.

}  // namespace rex64::compare
