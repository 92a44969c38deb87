// The words that follow "rex64".
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "count.hpp"
#include "debug.hpp"
#include "inspect.hpp"
#include "rex64/options.hpp"
#include "trace.hpp"

namespace rex64::cli {

struct Request {
  Options options;
  std::vector<std::string> command;  // PROGRAM and its arguments.
  bool prints_statistics = false;
  std::string status_file;
  std::optional<trace::Settings> trace;
  std::optional<count::Settings> counting;
  std::optional<debug::Settings> debug;
  std::optional<inspect::Settings> inspection;
};

// Empty when the words ask only for help or the version, which it prints. Throws Error when they make no sense.
std::optional<Request> parse_command_line(std::vector<std::string> words);

}  // namespace rex64::cli
