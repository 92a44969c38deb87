// Writes the steps of one instruction as host code. A value is worked out when it is first needed, and straight into
// its destination if it can be, so that `add eax, ebx` becomes one addition.
#pragma once

#include <functional>

#include "emu/native/temporaries.hpp"

namespace rex64::emu::native {

class Lowering {
 public:
  static constexpr u32 max_steps = 48;

  struct Context {
    const Workshop& shop;
    PendingFlags& flags;
    Temporaries& temporaries;
    const std::function<Label()>& give_up;
  };

  // `memory` has the places of the plan's references.
  Lowering(const Context& context, const Plan& plan, std::span<const Step> steps, std::span<const Place> memory,
           bool are_flags_observed);

  // Before perform(): the computed target of a jump, in a register, and another register that is free to use.
  std::pair<u8, u8> computed_target();
  void perform();
  // After perform().
  FlagComparison compare(const Question& question);

 private:
  struct State {
    Place place{};
    u8 guest = no_register;  // If the place is its home.
    u8 uses = 0;             // That are still to come, the next too.
    u8 flag_uses = 0;        // As words of the flags.
    bool is_temporary = false;
  };

  void count_uses();
  bool is_wanted(const Step& step) const;
  void bind_leaf(StepId id);

  Place evaluate(StepId id, const Step* write = nullptr);
  Place operand(StepId id, u8 size, bool allows_constant = true);
  Place destination(StepId id, const Step* write);
  void add_with_carry(StepId id, const Step* write);
  void used(StepId id);
  void to_temporary(StepId id, u8 size);

  Place place_of(const Step& write) const;
  void make_room(const Step& write, const Step* reader);
  void hold_operands(const Step& step);
  void write(const Step& write);

  void start_flags();
  void end_flags();
  void set_flags_if(const Step& step);
  void for_each_flag_word(auto visit) const;

  BackEnd& out_;
  Context context_;
  const Plan& plan_;
  std::span<const Step> steps_;
  std::span<const Place> memory_;
  bool are_flags_observed_;
  bool has_started_flags_ = false;
  std::array<State, max_steps> states_;
};

}  // namespace rex64::emu::native
