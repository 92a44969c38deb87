// The C++ half of the bridge.
#include "host/node/bridge.hpp"

extern "C" {
// Returns a number, the size of the bytes that it holds for the next call, or a negated errno.
double rex64_node_call(const char* function, const rex64::host::node::Argument* arguments, std::size_t count);
void rex64_node_take_bytes(char* destination);
}

namespace rex64::host::node {

Result<u64> ask(const char* function, const Arguments& arguments) {
  const double answer = rex64_node_call(function, arguments.data(), arguments.size());
  if (answer < 0) return Errno(u16(-answer));
  return u64(answer);
}

Result<> tell(const char* function, const Arguments& arguments) {
  REX64_TRY(ask(function, arguments));
  return {};
}

Result<std::string> ask_bytes(const char* function, const Arguments& arguments) {
  std::string bytes(std::size_t(REX64_TRY(ask(function, arguments))), '\0');
  rex64_node_take_bytes(bytes.data());
  return bytes;
}

Result<std::vector<std::string>> ask_strings(const char* function, const Arguments& arguments) {
  const std::string bytes = REX64_TRY(ask_bytes(function, arguments));
  std::vector<std::string> strings;
  for (std::size_t at = 0; at < bytes.size(); at += strings.back().size() + 1) strings.emplace_back(&bytes[at]);
  return strings;
}

}  // namespace rex64::host::node
