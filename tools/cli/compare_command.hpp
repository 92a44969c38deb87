// rex64 compare, which runs no program and so shares no option with the other subcommands.
#pragma once

#include <string>
#include <vector>

namespace rex64::cli {

// Takes the words after "compare", and returns the exit status. Throws Error when it cannot compare.
int run_compare(const std::vector<std::string>& words);

}  // namespace rex64::cli
