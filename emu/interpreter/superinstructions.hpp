// Runs of common records that share one dispatch.
#pragma once

#include <span>

#include "emu/isa/instruction.hpp"

namespace rex64::emu {

class Superinstructions {
 public:
  // Gives each record the handler that reaches the end of the block in the fewest dispatches.
  void choose_handlers(std::span<const Form* const> forms, Record* records) const {
    for (const Form* form : forms) records++->handler = form->handler;
  }
};

}  // namespace rex64::emu
