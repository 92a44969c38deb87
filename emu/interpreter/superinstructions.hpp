// Runs of common records that share one dispatch. Indirect jumps are what an interpreter's time goes on, and in a large
// program there are too many for the host's branch predictor; a longer handler makes fewer, and more predictable ones.
#pragma once

#include <span>

#include "emu/isa/instruction.hpp"

namespace rex64::emu {

// An operation that superinstructions are made of. Numbers start at one.
template <u32 part_number, class Wrapped>
struct Part {
  using Operation = Wrapped;
  static constexpr u32 number = part_number;
};

struct Superinstruction {
  static constexpr u32 min_parts = REX64_DISPATCHES_BY_SWITCH ? 1 : 2;  // A case is cheaper than any handler.
  static constexpr u32 max_parts = 7;
  static constexpr u32 bits_per_part = 9;

  u64 key;  // The numbers of its parts, the last one lowest.
  Dispatch handler;

  static constexpr u64 extend(u64 key, u32 part) { return key << bits_per_part | part; }

  template <class... Parts>
  static constexpr u64 key_of() {
    u64 key = 0;
    ((key = extend(key, Parts::number)), ...);
    return key;
  }
  template <class... Parts>
  static constexpr Superinstruction of() {
    return {key_of<Parts...>(), handle<typename Parts::Operation...>};
  }
};

// Both are in superinstruction_table.cpp, which scripts/train-superinstructions writes.
std::span<const Form* const> superinstruction_parts();  // In the order of their numbers.
std::span<const Superinstruction> superinstruction_table();

class Superinstructions {
 public:
  static constexpr u32 max_records = 256;

  Superinstructions();

  // Gives each record the handler that reaches the end of the block in the fewest dispatches.
  // Every record gets one, since a jump or the careful machine can resume at any of them.
  void choose_handlers(std::span<const Form* const> forms, Record* records) const;

 private:
  // Hash tables of positions in the two lists, plus one. They are small and allocate nothing, to keep start-up short.
  std::array<u16, 2048> parts_by_form_{};
  std::array<u16, 32768> runs_by_key_{};
  std::span<const Form* const> parts_ = superinstruction_parts();
  std::span<const Superinstruction> runs_ = superinstruction_table();
};

}  // namespace rex64::emu
