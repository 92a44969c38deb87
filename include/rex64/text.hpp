// Showing text that comes from a guest or its files.
#pragma once

#include <string>
#include <string_view>

namespace rex64 {

/// Makes the text safe to print: control characters and invalid UTF-8 become escapes, such as \x1b.
std::string printable(std::string_view text);

}  // namespace rex64
