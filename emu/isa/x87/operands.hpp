// The operands of x87 instructions. Stack registers are not among them: the opcode names them, and Stack reads it.
#pragma once

#include "emu/float/extended.hpp"
#include "emu/isa/instruction.hpp"
#include "emu/isa/x87/stack.hpp"

namespace rex64::emu::x87 {

constexpr u16 user_code_selector = CpuState{}.selectors[u8(Segment::cs)];

// An unmasked exception is raised by the next instruction that waits, before that one does anything.
struct Waits {
  REX64_INLINE explicit Waits(Machine auto& m) {
    if (m.cpu().x87.has_pending_exception()) [[unlikely]]
      m.raise(Trap::x87_exception);
  }
};

// The implied last operand of all but the control instructions. Binding it waits, and notes the instruction for
// FNSTENV.
struct Fpu : OperandTraits<void, 0>, Waits {
  static constexpr bool can_fault = true;

  REX64_INLINE Fpu(Machine auto& m, const Record& record, int /*position*/) : Waits(m) {
    if (m.has_deferred()) return;
    X87State& fpu = m.cpu().x87;
    fpu.last_instruction = record.spare_word();
    fpu.last_opcode = record.x87_opcode;
    fpu.last_code_selector = user_code_selector;
  }
};

// The memory operand of such an instruction.
template <class T, Access access>
struct Data : Waits, Addressed<T, access, Indexed> {
  REX64_INLINE Data(Machine auto& m, const Record& record, int position)
      : Waits(m), Addressed<T, access, Indexed>(m, record, position) {
    if (m.has_deferred()) return;
    u64 offset = Indexed::address(m.core(), record);
    if (record.base >= slot::fs_base) [[unlikely]]
      offset -= load_unaligned<u64>(m.core().general_register(record.base));
    m.cpu().x87.last_operand = offset;
    m.cpu().x87.last_data_selector = 0;
  }
};
template <class T>
using From = Data<T, Access::read>;
template <class T>
using To = Data<T, Access::write>;

struct [[gnu::packed]] ExtendedInMemory {
  u64 low;
  u16 high;
};

template <class T>
REX64_INLINE Number number_of(T value) {
  if constexpr (std::is_integral_v<T>) {
    return fp::from_integer(value);
  } else if constexpr (fp::Format<T>) {
    return fp::unpack(value);
  } else {
    return fp::from_decimal(value);
  }
}

// An instruction whose operands are all on the stack.
template <void (&function)(Stack&)>
struct OnStack {
  static void run(Machine auto& m, Fpu /*fpu*/) {
    Stack stack(m);
    function(stack);
  }
};

template <void (&function)(Stack&)>
constexpr auto& on_stack = forms<Op<OnStack<function>, Fpu>>;

// A form for each of the memory operands.
template <class Definition, class... Memory>
constexpr auto& with_memory = forms<Op<Definition, Memory, Fpu>...>;

}  // namespace rex64::emu::x87
