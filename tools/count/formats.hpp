// The ways to write counts down.
#pragma once

#include "count.hpp"
#include "profile.hpp"

namespace rex64::count {

std::string render(Format format, const Report& report, const Profile& profile);

std::string to_callgrind(const Report& report, const Profile& profile);
std::string to_folded(const Profile& profile);
std::string to_flame_graph(const Report& report, const Profile& profile);

// For a person: the totals, and `top` each of the busiest processes, functions and lines.
std::string summarise(const Report& report, std::size_t top);
// "1,234,567"
std::string with_commas(u64 number);

}  // namespace rex64::count
