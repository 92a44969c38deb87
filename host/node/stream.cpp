// C streams under Node. Emscripten's C library numbers their descriptors itself, and takes most for terminals.
#include "host/stream.hpp"

#include <unistd.h>

#include <cstdlib>
#include <string_view>

#include "host/node/bridge.hpp"

extern "C" int rex64_node_descriptor(int descriptor_of_c_library);

namespace rex64::host {

std::FILE* create_private_stream(const std::string& path) {
  return path == "-" ? fdopen(dup(STDOUT_FILENO), "wb") : std::fopen(path.c_str(), "wb");
}

bool shows_colours(std::FILE* stream) {
  const char* const terminal = std::getenv("TERM");
  const bool is_terminal = node::ask("isTerminal", {rex64_node_descriptor(fileno(stream))}).value_or(0);
  return is_terminal && !(terminal && std::string_view(terminal) == "dumb");
}

}  // namespace rex64::host
