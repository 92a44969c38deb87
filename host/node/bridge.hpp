// Calls the functions of system.js, which are all that a WebAssembly build knows of the world.
#pragma once

#include <array>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "host/result.hpp"

namespace rex64::host::node {

// A number, or a view of bytes that the function may read or fill.
class Argument {
 public:
  template <class T>
    requires std::is_arithmetic_v<T>
  Argument(T number) : number_(double(number)) {}
  Argument(std::span<const u8> bytes) : number_(double(bytes.size())), bytes_(bytes.data()), is_bytes_(true) {}
  Argument(std::span<u8> bytes) : Argument(std::span<const u8>(bytes)) {}
  Argument(const std::string& text) : Argument(std::span(reinterpret_cast<const u8*>(text.data()), text.size())) {}

 private:
  // bridge.js reads these.
  [[maybe_unused]] double number_;
  [[maybe_unused]] const u8* bytes_ = nullptr;
  [[maybe_unused]] u32 is_bytes_ = false;
};
static_assert(sizeof(void*) != 4 || sizeof(Argument) == 16);

using Arguments = std::vector<Argument>;

// For functions that return a number that is not negative, nothing, or bytes.
Result<u64> ask(const char* function, const Arguments& arguments = {});
Result<> tell(const char* function, const Arguments& arguments = {});
Result<std::string> ask_bytes(const char* function, const Arguments& arguments = {});

// For those that return an array of integers.
template <std::size_t count>
Result<std::array<u64, count>> ask_words(const char* function, const Arguments& arguments = {}) {
  const std::string bytes = REX64_TRY(ask_bytes(function, arguments));
  std::array<u64, count> words{};
  std::memcpy(words.data(), bytes.data(), std::min(sizeof words, bytes.size()));
  return words;
}

// For those that return strings, each ending in a null byte.
Result<std::vector<std::string>> ask_strings(const char* function, const Arguments& arguments = {});

}  // namespace rex64::host::node
