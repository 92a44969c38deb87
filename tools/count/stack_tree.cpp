#include "stack_tree.hpp"

namespace rex64::count {
namespace {

constexpr std::size_t most_stacks = 200'000;
constexpr std::size_t deepest_stack = 200;
constexpr std::size_t most_spans = 200'000;

u64 key_of(u32 parent, u32 function) { return u64{parent} << 32 | function; }

}  // namespace

u32 StackTree::enter(u32 parent, u32 function) {
  if (stacks_[parent].function == function) return parent;
  if (const auto known = children_.find(key_of(parent, function)); known != children_.end()) return known->second;
  const u32 chosen = choose(parent, function);
  if (children_.size() < 4 * most_stacks) children_[key_of(parent, function)] = chosen;
  return chosen;
}

// Recursion is what makes stacks many and deep, so it is the first to go when half of either limit is used up.
u32 StackTree::choose(u32 parent, u32 function) {
  std::size_t depth = 0;
  u32 earlier_call = 0;
  u32 outermost = 0;
  for (u32 stack = parent; stack != 0; stack = stacks_[stack].parent, ++depth) {
    if (stacks_[stack].function == function && earlier_call == 0) earlier_call = stack;
    outermost = stack;
  }
  if (earlier_call != 0 && (depth >= deepest_stack / 2 || stacks_.size() >= most_stacks / 2)) return earlier_call;
  const bool is_other = outermost != 0 && stacks_[outermost].function == Profile::nobody;
  const bool has_room = depth < deepest_stack && stacks_.size() < most_stacks && !is_other;
  return child(has_room ? parent : child(0, Profile::nobody), function);
}

u32 StackTree::child(u32 parent, u32 function) {
  const auto [known, is_new] = children_.try_emplace(key_of(parent, function), stacks_.size());
  if (is_new) stacks_.push_back({parent, function});
  return known->second;
}

void StackTree::reset_counts() {
  for (Profile::Stack& stack : stacks_) stack.instructions = 0;
}

void Timeline::keep(const Profile::Span& span) {
  spans_.push_back(span);
  while (spans_.size() > most_spans) {
    shortest_ *= 2;
    std::erase_if(spans_, [this](const Profile::Span& kept) { return kept.length < shortest_; });
  }
}

}  // namespace rex64::count
