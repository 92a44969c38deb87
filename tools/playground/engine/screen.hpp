// What the terminal has shown, and at which steps.
#pragma once

#include <deque>

#include "types.hpp"

namespace rex64::playground {

class Screen {
 public:
  struct Update {
    std::string_view bytes;
    bool starts_afresh;
    u64 end;  // Counted in all the bytes that have ever been shown.
  };

  void add(u64 step, std::string_view bytes);
  // What brings a terminal that has had `shown` bytes to how it was at this step.
  Update update(u64 shown, u64 step) const;

 private:
  struct Mark {
    u64 step;
    u64 end;
  };

  u64 start_ = 0;  // What came before is forgotten.
  std::string bytes_;
  std::deque<Mark> marks_;
};

}  // namespace rex64::playground
