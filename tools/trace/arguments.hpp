// The arguments and results of calls. Their types come from the program's debug information, or from knowing the C
// library, or else from which registers the function reads before it writes them.
#pragma once

#include <unordered_map>

#include "event.hpp"
#include "names.hpp"

namespace rex64::trace {

bool reads_as_text(std::string_view text);

class Arguments {
 public:
  Arguments(const Machine& machine, Names& names) : machine_(machine), names_(names) {}

  // At the function's first instruction.
  std::vector<std::string> describe(u64 function, const Step::State& state);
  // Empty when it returns nothing.
  std::string describe_result(u64 function, const Step::State& state);
  // For each word above the return address that the function takes, which argument it belongs to, from 1.
  std::vector<std::size_t> stack_words(u64 function);
  // One value, which is in the low bytes of `word`.
  std::string describe(const Prototype::Value& value, u64 word, u64 rsp);

 private:
  const Prototype& signature_of(u64 function);

  const Machine& machine_;
  Names& names_;
  std::unordered_map<u64, Prototype> signatures_;
  u64 names_version_ = 0;
};

}  // namespace rex64::trace
