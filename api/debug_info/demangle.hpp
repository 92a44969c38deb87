// The names of symbols, as their programmers wrote them.
#pragma once

#include <optional>
#include <string>

namespace rex64::api {

// Of C++ or Rust. Any other name comes back as it is.
std::string demangled(const std::string& name);

// In either of rustc's manglings, and without the hashes, which change from build to build.
std::optional<std::string> rust_name(std::string_view mangled);

}  // namespace rex64::api
