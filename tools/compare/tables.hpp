// A comparison in words and tables.
#pragma once

#include "comparison.hpp"

namespace rex64::compare {

enum class Format { table, markdown };

std::string render(const std::vector<Benchmark>& benchmarks, const Settings& settings, Format format);

}  // namespace rex64::compare
