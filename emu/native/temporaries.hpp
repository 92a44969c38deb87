// The host registers that hold no guest register. Those that are not needed keep translated pointers, so that one look
// at the TLB serves several accesses.
#pragma once

#include "emu/native/pending_flags.hpp"

namespace rex64::emu::native {

// The host's pointer for the guest's bytes from base + (index << shift) + start, as far as `end`.
struct Translated {
  i64 start = 0;
  i64 end = 0;
  u8 base = no_register;
  u8 index = no_register;
  u8 shift = 0;
  Access access = Access::read;
  u8 alignment = 1;  // The pointer is known to be `misalignment` past a multiple of this.
  u8 misalignment = 0;
  const Plan* last_user = nullptr;

  bool has_registers_of(const Reference& reference) const {
    return base == reference.base && index == reference.index && shift == reference.shift;
  }
  bool covers(const Reference& reference) const {
    return has_registers_of(reference) && start <= reference.displacement &&
           reference.displacement <= end - reference.size && (access == Access::write || reference.access == access);
  }
  // Follows the instruction's changes to the registers, and gives false if they void it.
  bool survives(const Plan& plan);
};

class Temporaries {
 public:
  struct Register {
    u8 number;
    bool is_held = false;
    std::optional<Translated> translated{};
  };

  Temporaries(const Workshop& shop, PendingFlags& flags);

  // What is taken stays held until it is released, or until the instruction ends.
  Register& take_register();
  Place take();  // A slot of the frame, when no register is left.
  void release(Place place) { set_held(place, false); }
  void hold(Place place) { set_held(place, true); }  // If it is a temporary.
  // A register that has the reference's bytes, which is held from now on.
  Register* find(const Reference& reference);

  void start_instruction(const Plan& plan) { plan_ = &plan; }
  void end_instruction();
  void forget_all();

 private:
  Register* cheapest();
  void set_held(Place place, bool is_held);

  const Workshop& shop_;
  PendingFlags& flags_;
  std::vector<Register> registers_;
  u32 held_slots_ = 0;
  const Plan* plan_ = nullptr;
};

}  // namespace rex64::emu::native
