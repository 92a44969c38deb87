// Why a file cannot become a process: an errno for execve, and words for a person.
#pragma once

#include <string>
#include <tl/expected.hpp>

namespace rex64::loader {

// The values are Linux's errno numbers.
enum class Failure {
  io = 5,                  // EIO
  arguments_too_long = 7,  // E2BIG
  not_executable = 8,      // ENOEXEC
  no_memory = 12,          // ENOMEM
  bad_interpreter = 80,    // ELIBBAD
};

struct Error {
  Failure failure = Failure::not_executable;
  std::string message;  // Reads on from the file's name, as in "hello.o: " + message.
};

template <class T>
using Result = tl::expected<T, Error>;

}  // namespace rex64::loader
