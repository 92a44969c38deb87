// Reads text from the guest.
#include "syscalls/arguments.hpp"

#include <algorithm>

namespace rex64::sys {

Result<std::string> InString::load(u64 limit) const {
  std::string text;
  while (text.size() < limit) {
    const std::span<const u8> bytes = space().view(address() + text.size(), limit - text.size(), emu::Access::read);
    if (bytes.empty()) return Errno::efault;
    const auto end = std::find(bytes.begin(), bytes.end(), 0);
    text.append(bytes.begin(), end);
    if (end != bytes.end()) return text;
  }
  return Errno::enametoolong;
}

}  // namespace rex64::sys
