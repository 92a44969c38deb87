// C streams for the emulator's own output.
#pragma once

#include <cstdio>
#include <string>

namespace rex64::host {

// Opens or empties a file for writing bytes as they are; "-" is standard output. No guest inherits the stream.
// Null, with errno set, if that fails.
std::FILE* create_private_stream(const std::string& path);

// Whether the stream leads to a terminal that understands ANSI colours.
bool shows_colours(std::FILE* stream);

}  // namespace rex64::host
