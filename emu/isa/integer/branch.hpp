// Near jumps, calls and returns.
#pragma once

#include "emu/isa/integer/move.hpp"

namespace rex64::emu {

struct Branch {
  static constexpr bool ends_block = true;
  static void run(Machine auto& m, Target /*target*/) { m.branch(); }
};

template <Condition condition>
struct BranchIf {
  static void run(Machine auto& m, auto /*target*/) { m.branch(m.flags.template holds<condition>()); }
};

struct Jump {
  static constexpr bool ends_block = true;
  static void run(Machine auto& m, auto target) { static_cast<void>(m.jump_as_before(m.read(target))); }
};

struct Call {
  static constexpr bool ends_block = true;
  static void run(Machine auto& m, Target /*target*/, auto return_address, auto slot, auto stack_pointer) {
    m.branch();
    m.expect_return(m.read(return_address));
    Push::run(m, return_address, slot, stack_pointer);
  }
  static void run(Machine auto& m, auto target, auto return_address, auto slot, auto stack_pointer) {
    if (!m.jump_as_before(m.read(target))) return;
    m.expect_return(m.read(return_address));
    Push::run(m, return_address, slot, stack_pointer);
  }
};

struct Return {
  static constexpr bool ends_block = true;
  static void run(Machine auto& m, auto slot, auto stack_pointer) { leave(m, slot, stack_pointer, 0); }
  static void run(Machine auto& m, auto argument_bytes, auto slot, auto stack_pointer) {
    leave(m, slot, stack_pointer, m.read(argument_bytes));
  }

 private:
  REX64_INLINE static void leave(Machine auto& m, auto slot, auto stack_pointer, auto argument_bytes) {
    if (m.return_to(m.read(slot))) m.write(stack_pointer, m.read(stack_pointer) + (sizeof(u64) + argument_bytes));
  }
};

template <class To>
using CallTo = Op<Call, To, ReturnAddress, BelowStack<u64>, Fixed<rsp>>;
using PlainReturn = Op<Return, StackTop<u64>, Fixed<rsp>>;

}  // namespace rex64::emu
