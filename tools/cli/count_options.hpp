// The options of rex64 count.
#pragma once

#include "count.hpp"
#include "option_kinds.hpp"

namespace rex64::cli {

constexpr const char* count_footer = R"(Examples:
  rex64 count ./bench                              The totals and the top functions
  rex64 count -o new.json ./bench                  A report, for rex64 compare
  rex64 count --function parse ./bench input.txt   Only inside one function
  rex64 count --cache --l1d 1K,1 ./matrix          Misses of a small direct-mapped cache
  rex64 count --flame-graph bench.svg ./bench      A picture of where it goes

The run is always deterministic, and its environment is empty but for --env.
The summary goes to standard error, and the exit status is the guest's.
A FILE is written whole or not at all; - is standard output.)";

void add_count_options(CLI::App& app, rex64::count::Settings& settings);

}  // namespace rex64::cli
