// The stacks that flame graphs show, and the calls that a timeline shows. Each keeps within a fixed size.
#pragma once

#include <unordered_map>

#include "profile.hpp"

namespace rex64::count {

class StackTree {
 public:
  // The stack that a call of `function` makes of `parent`.
  u32 enter(u32 parent, u32 function);
  void charge(u32 stack, u64 count) { stacks_[stack].instructions += count; }
  void reset_counts();
  std::vector<Profile::Stack> take() { return std::move(stacks_); }

 private:
  u32 choose(u32 parent, u32 function);
  u32 child(u32 parent, u32 function);

  std::vector<Profile::Stack> stacks_{1};
  std::unordered_map<u64, u32> children_;  // By parent and function.
};

// Keeps the longest calls. A call is no longer than its caller, so what is kept nests as it did.
class Timeline {
 public:
  void add(const Profile::Span& span) {
    if (span.length >= shortest_) keep(span);
  }
  std::vector<Profile::Span> take() { return std::move(spans_); }

 private:
  void keep(const Profile::Span& span);

  u64 shortest_ = 1;
  std::vector<Profile::Span> spans_;
};

}  // namespace rex64::count
