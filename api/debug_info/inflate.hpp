// Unpacks the zlib streams of compressed debug sections (RFC 1950 and 1951).
#pragma once

#include <vector>

#include "api/debug_info/reader.hpp"

namespace rex64::api {

// Throws Damaged unless the stream holds exactly `size` bytes.
std::vector<u8> inflate(Bytes stream, u64 size);

}  // namespace rex64::api
