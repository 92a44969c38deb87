// What an instruction does, as the steps that its definition took when it was run on symbols.
#pragma once

#include <vector>

#include "emu/native/back_end.hpp"

namespace rex64::emu::native {

// Guest registers by number: the general ones, and then these.
constexpr u8 fs_base_number = 16;
constexpr u8 gs_base_number = 17;
constexpr u8 no_register = MemoryAddress::no_register;

// How some flags follow from up to three words.
struct FlagRule {
  // What a host comparison can make of the words. Other flags are worked out by `apply`.
  enum class Shape : u8 {
    opaque,
    difference,        // Of the first and the second.
    difference_after,  // The first is the difference, and the second was subtracted.
    sum_after,         // The first is the sum, and the second was added.
    conjunction,
    zero,  // Of no words: zero minus zero.
    product,
    signed_product,
    overflow,  // The word is OF.
    status,    // The first has the flags as in RFLAGS, and `less_bit`.
  };
  static constexpr u32 less_bit = 1 << 3;  // SF differs from OF.

  void (*apply)(Flags& flags, const u64* words);
  FlagGroup group = FlagGroup::all;
  Shape shape = Shape::opaque;
  u8 size = 8;
  u8 word_count = 0;
  bool shows_result = false;
  i8 step = 0;  // What INC or DEC added.
};

// Steps are numbered within their instruction, and one that makes a value stands for that value.
using StepId = u8;
constexpr StepId no_step = 0xff;

// Something that is true or false.
struct Question {
  enum class Of : u8 { nothing, flags, difference, conjunction };
  Of of = Of::nothing;
  Condition condition = Condition::z;
  u8 size = 8;
  StepId a = no_step;
  StepId b = no_step;
};

struct Step {
  enum class Kind : u8 {
    // Values.
    constant,
    guest,    // The register `number`.
    memory,   // The access `number`.
    address,  // inputs[0] + (inputs[1] << number) + constant.
    extend,   // From `number` bytes. An operation of signed_shift_right extends the sign.
    compute,
    add_with_carry,
    carry_out,  // Of the step before, which is always needed first.
    select,
    truth,
    // Effects.
    write_guest,
    write_memory,
    set_flags,  // Only if the answer to its question is yes, when there is one.
    set_carry,
    defer_if,
  };

  Kind kind = Kind::constant;
  Operation operation = Operation::add;
  u8 size = 8;
  u8 number = 0;
  std::array<StepId, 3> inputs{no_step, no_step, no_step};
  Question question{};
  i64 constant = 0;
  const FlagRule* rule = nullptr;

  bool is_effect() const { return kind >= Kind::write_guest; }
};

// An operand in memory.
struct Reference {
  i64 displacement = 0;
  u8 base = no_register;
  u8 index = no_register;
  u8 shift = 0;
  u8 size = 0;
  u8 alignment = 1;
  Access access = Access::read;
};

constexpr u16 bit_for(Condition condition) { return 1 << static_cast<u8>(condition); }

// One instruction, ready to be written as host code.
struct Plan {
  enum class Means : u8 { steps, vector, prefetch, interpreter };
  enum class Flow : u8 { next, branch_if, jump, call, return_to };

  Decoded instruction;
  Means means = Means::steps;
  VectorSupport vector{};
  u32 first_step = 0;
  u8 step_count = 0;
  u8 reference_count = 0;
  std::array<Reference, 2> references{};

  Flow flow = Flow::next;
  Question branch_question{};
  StepId computed_target = no_step;  // Without one, the target is the instruction's immediate.

  u16 conditions = 0;  // A bit for each that it reads from the flags.
  bool replaces_flags = false;
  bool can_defer = false;
  u32 written_registers = 0;        // A bit for each, but not for the next.
  u8 moved_register = no_register;  // One to which it only adds a constant.
  i32 moved_by = 0;

  std::span<const Reference> all_references() const { return std::span(references).first(reference_count); }
  bool can_leave() const { return can_defer || reference_count > 0 || flow != Flow::next; }
};

}  // namespace rex64::emu::native
