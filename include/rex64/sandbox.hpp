// A world in memory, for a guest that is to see nothing of the host. See docs/library.md.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rex64 {

/// The guest has these files and one terminal. Its ids, clocks and randomness are fixed, and the machine never sleeps.
struct Sandbox {
  /// A relative path starts at the working folder. The folders on the way are made.
  struct File {
    enum class Kind { data, program, link };

    std::string path;
    std::string contents;  ///< A link's are its target.
    Kind kind = Kind::data;
  };

  std::vector<File> files{};
  std::string working_folder = "/";
  std::uint64_t capacity = std::uint64_t{256} << 20;  ///< In bytes, for all files together.

  /// Standard input. Without it, that is the terminal, where Machine::type() presses keys.
  std::optional<std::string> input{};
  /// Hears what the terminal shows, echo included. It may only read the machine.
  std::function<void(std::string_view)> on_output{};
};

}  // namespace rex64
