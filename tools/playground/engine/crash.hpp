// The explanation of a crash, as `rex64 trace --explain` gives it.
#pragma once

#include "driver.hpp"

namespace rex64::playground {

struct Crash {
  // Something that happened, in words or as an instruction.
  struct Finding {
    u64 step;
    bool is_instruction;
    std::string text;
  };

  std::vector<Finding> findings;
  u64 cause = 0;                 // The step that is to blame. Without a better one, that is the crash.
  std::optional<u64> spoiled{};  // The memory that it wrote.
};

// The driver must stand at the end of a program that has crashed.
Crash explain_crash(Driver& driver);

}  // namespace rex64::playground
