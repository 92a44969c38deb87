// Draws a stack frame, a word to a line, with what each word is for.
#pragma once

#include <map>

#include "arguments.hpp"
#include "call_stack.hpp"

namespace rex64::trace {

// What it points to, or the text that it looks like. Empty for a plain number.
std::string describe_word(const Machine& machine, Names& names, u64 word, u64 rsp);

class StackView {
 public:
  StackView(const Machine& machine, Names& names, Arguments& arguments)
      : machine_(machine), names_(names), arguments_(arguments) {}

  // The caller's frame, down to the return address of the innermost one, which has just begun.
  Event draw_call(std::span<const Frame> frames, const Moment& at, const Step::State& state);
  // All that the function has used of the stack.
  Event draw_return(const Frame& frame, const Moment& at);

 private:
  using Labels = std::map<u64, std::string, std::greater<>>;

  void label_entrance(const Frame& frame, Labels& labels);
  void label_frame(const Frame& frame, Labels& labels);
  Event draw(Event event, const Labels& labels, u64 lowest, const Step::State& state);

  const Machine& machine_;
  Names& names_;
  Arguments& arguments_;
};

}  // namespace rex64::trace
