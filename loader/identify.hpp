// Says what a file is, when it is not something that we can run.
#pragma once

#include <string>
#include <string_view>

namespace rex64::loader {

// `start` is the file's first bytes, a page of them if it has as many. The answer reads on from the file's name.
std::string identify(std::string_view start);

}  // namespace rex64::loader
