// Makes a handler of one operation, or of several in a row that share one dispatch.
#pragma once

#include "emu/interpreter/machine.hpp"

namespace rex64::emu {

// The other way out of the fast path, beside run_carefully: a branch has no link yet, or the budget is spent.
REX64_HANDLER_ABI void follow_branch(REX64_HANDLER_PARAMETERS);

template <class Operation, class... Rest>
REX64_HANDLER_ABI REX64_INLINE void handle(REX64_HANDLER_PARAMETERS) {
  Flow flow;
  {  // GCC makes tail calls only once no local whose address was taken is alive.
    FastMachine m(*core, *record, budget, {left, right, mode});
    Operation::perform(m, *record);
    flow = m.flow();
    if (flow != Flow::deferred) {
      left = m.flags.left;
      right = m.flags.right;
      mode = m.flags.mode;
    }
    if (flow == Flow::jump) {
      record = m.jump_target();
      budget = m.budget_after_jump();
    }
  }
  if (flow == Flow::deferred) [[unlikely]] {
    REX64_TAIL_CALL return run_carefully(core, record, budget, left, right, mode);
  }
  if (flow == Flow::branch) {
    budget -= record->cost;
    if (budget < 0) [[unlikely]] {
      REX64_TAIL_CALL return follow_branch(core, record, budget, left, right, mode);
    }
    record = record->offset_by(record->link);
    REX64_TAIL_CALL return record->handler(core, record, budget, left, right, mode);
  }
  if (flow == Flow::jump) {
    REX64_TAIL_CALL return record->handler(core, record, budget, left, right, mode);
  }
  ++record;
  if constexpr (sizeof...(Rest) > 0) {
    REX64_TAIL_CALL return handle<Rest...>(core, record, budget, left, right, mode);
  } else {
    REX64_TAIL_CALL return record->handler(core, record, budget, left, right, mode);
  }
}

}  // namespace rex64::emu
