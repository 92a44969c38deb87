// Where a static guest keeps its functions and variables.
#pragma once

#include "rex64/machine.hpp"

namespace rex64::test {

inline AddressRange range_of(const Machine& machine, std::string_view name) {
  const Module program = machine.modules().at(0);
  for (const Symbol& symbol : program.file->symbols()) {
    if (symbol.name == name) return symbol.range;
  }
  throw std::invalid_argument(std::string(name));
}

}  // namespace rex64::test
