// rex64 trace: runs a machine and writes down what it does. See docs/tracing.md.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rex64/machine.hpp"

namespace rex64::trace {

struct Views {
  bool instructions = false;
  bool calls = false;
  bool syscalls = false;
  bool stack = false;
  bool loader = false;
  bool pages = false;
};

enum class FormatKind { text, jsonl, lackey };
enum class Colour { automatic, always, never };

// A place is a symbol, with or without +OFFSET, or an address that starts with 0x.
struct Settings {
  Views views{};
  bool explains = false;

  FormatKind format = FormatKind::text;
  Syntax syntax = Syntax::att;
  Colour colour = Colour::automatic;
  std::string output{};       // A path, "-" for standard output, or nothing for standard error.
  bool quotes_source = true;  // Whether to open the source files that a program names.

  std::vector<std::string> functions{};  // Places.
  std::vector<std::string> watches{};    // Places, each with or without :SIZE.
  std::string from{};                    // A place, a step number or nothing.
  std::string to{};
  std::optional<std::uint64_t> limit{};
  bool hides_libc = false;
};

class Output;

class Trace {
 public:
  // Opens the output, so make this before the program is loaded and takes over the standard streams.
  explicit Trace(Settings settings);
  ~Trace();

  // Runs the loaded program, and all that it starts, to the end. If whoever reads the trace goes away, the program
  // ends as if by SIGPIPE. Throws Error when a filter names nothing, or the output cannot be written.
  Stop run(Machine& machine);

 private:
  Settings settings_;
  std::unique_ptr<Output> output_;
};

}  // namespace rex64::trace
