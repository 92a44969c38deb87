// Copies to and from Buffers, for hosts whose calls take one piece of memory.
#pragma once

#include <algorithm>
#include <string_view>

#include "host/file.hpp"

namespace rex64::host {

// The first `limit` bytes.
inline std::string gather(Buffers buffers, std::size_t limit = std::string::npos) {
  std::string bytes;
  bytes.reserve(std::min<u64>(size_of(buffers), limit));
  for (const auto piece : buffers) {
    bytes.append(reinterpret_cast<const char*>(piece.data()), std::min(piece.size(), limit - bytes.size()));
  }
  return bytes;
}

// Returns how many of the bytes fitted.
inline std::size_t scatter(std::string_view bytes, Buffers buffers) {
  std::size_t done = 0;
  for (const auto piece : buffers) done += bytes.copy(reinterpret_cast<char*>(piece.data()), piece.size(), done);
  return done;
}

}  // namespace rex64::host
