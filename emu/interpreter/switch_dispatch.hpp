// Makes one handler of a whole table of superinstructions: a loop around a switch, for hosts whose calls are dear.
// In V8 an indirect tail call builds a frame, checks a bound and a type, and waits for three loads in a row.
#pragma once

#include <array>
#include <utility>

#include "emu/interpreter/superinstructions.hpp"

namespace rex64::emu {

// The handlers' parameters, as the loop's variables.
struct Switch {
  enum class Next : u8 { record, other_handler, careful_machine, unlinked_branch };

  Core& core;
  const Record* record;
  i64 budget;
  Flags flags;

  // What handle() does, but it says where to go instead of going there.
  template <class Operation, class... Rest>
  REX64_INLINE static Next perform(Switch& state) {
    FastMachine m(state.core, *state.record, state.budget, state.flags);
    Operation::perform(m, *state.record);
    if (m.flow() == Flow::deferred) [[unlikely]] {
      return Next::careful_machine;
    }
    state.flags = m.flags;
    if (m.flow() == Flow::jump) {
      state.record = m.jump_target();
      state.budget = m.budget_after_jump();
      return Next::record;
    }
    if (m.flow() == Flow::branch) {
      state.budget -= state.record->cost;
      if (state.budget < 0) [[unlikely]] {
        return Next::unlinked_branch;
      }
      state.record = state.record->offset_by(state.record->link);
      return Next::record;
    }
    ++state.record;
    if constexpr (sizeof...(Rest) > 0) return perform<Rest...>(state);
    return Next::record;
  }
};

// A row of the table. It is there only while compiling, so the function has no body but the inlined one.
struct SwitchCase {
  u64 key;
  Switch::Next (*perform)(Switch&);

  template <class... Parts>
  static constexpr SwitchCase of() {
    return {Superinstruction::key_of<Parts...>(), Switch::perform<typename Parts::Operation...>};
  }
};

#if REX64_DISPATCHES_BY_SWITCH
// A chain of comparisons would need no macros, but the compiler cuts that into a switch for every 64.
// clang-format off
#define REX64_CASE(n) case n + 1: if constexpr (n < std::size(table)) next = table[n].perform(state); break;
#define REX64_4_CASES(n) REX64_CASE(n) REX64_CASE(n + 1) REX64_CASE(n + 2) REX64_CASE(n + 3)
#define REX64_16_CASES(n) REX64_4_CASES(n) REX64_4_CASES(n + 4) REX64_4_CASES(n + 8) REX64_4_CASES(n + 12)
#define REX64_64_CASES(n) REX64_16_CASES(n) REX64_16_CASES(n + 16) REX64_16_CASES(n + 32) REX64_16_CASES(n + 48)
#define REX64_256_CASES(n) REX64_64_CASES(n) REX64_64_CASES(n + 64) REX64_64_CASES(n + 128) REX64_64_CASES(n + 192)
// clang-format on

template <const auto& table>
void run_cases(REX64_HANDLER_PARAMETERS) {
  static_assert(std::size(table) <= 512);
  using Next = Switch::Next;
  Switch state{*core, record, budget, {left, right, mode}};
  Next next;
  do {
    next = Next::other_handler;
    switch (state.record->handler.case_number) {
      REX64_256_CASES(0)
      REX64_256_CASES(256)
    }
  } while (next == Next::record);

  Handler handler = state.record->handler;
  if (next == Next::careful_machine) handler = run_carefully;
  if (next == Next::unlinked_branch) handler = follow_branch;
  const Flags flags = state.flags;
  REX64_TAIL_CALL return handler(core, state.record, state.budget, flags.left, flags.right, flags.mode);
}

template <const auto& table>
std::span<const Superinstruction> superinstructions_of() {
  static constexpr auto cases = []<u32... rows>(std::integer_sequence<u32, rows...>) {
    return std::array{Superinstruction{table[rows].key, {run_cases<table>, rows + 1}}...};
  }(std::make_integer_sequence<u32, std::size(table)>());
  return cases;
}
#else
template <const auto& table>
std::span<const Superinstruction> superinstructions_of() {
  return table;
}
#endif

}  // namespace rex64::emu
