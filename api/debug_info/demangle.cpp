#include "api/debug_info/demangle.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace rex64::api {

std::string demangled(const std::string& name) {
  if (auto text = rust_name(name)) return std::move(*text);  // First, since its older mangling passes for C++.
  constexpr std::size_t longest = 512;  // The demangler's time and stack grow faster than its input.
  if (!name.starts_with("_Z") || name.size() > longest) return name;
  const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  return text ? text.get() : name;
}

}  // namespace rex64::api
