// rex64 count: runs a machine, counts what it does, and writes that down. See docs/counting.md.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rex64/machine.hpp"

namespace rex64::count {

enum class Format { json, callgrind, folded, flame_graph, perfetto, bencher, github_benchmark };
constexpr std::size_t format_count = 7;

struct Settings {
  bool is_total_only = false;
  std::vector<std::string> functions;  // Symbols, or addresses that start with 0x.
  std::optional<ModelShape> model;

  std::string name;  // Of the benchmark. The program's, if this is empty.
  std::size_t top = 10;
  bool is_quiet = false;
  std::array<std::string, format_count> paths;  // By Format. "-" is standard output.

  std::string& path(Format format) { return paths[static_cast<std::size_t>(format)]; }
  bool wants(Format format) const { return !paths[static_cast<std::size_t>(format)].empty(); }
};

class Count {
 public:
  // Make this before the program is loaded and takes over the standard streams. Throws Error if the settings
  // contradict each other, or if a file cannot be written.
  Count(Settings settings, const Options& options, const std::vector<std::string>& command);
  ~Count();

  // Runs the loaded program, and all that it starts, to the end. Throws Error when a function's name is unknown.
  Stop run(Machine& machine);
  // Prints the summary and writes the files. `status` is the one that rex64 is about to exit with.
  void write(int status);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace rex64::count
