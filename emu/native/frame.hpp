// What native code keeps in memory, beside the interpreter's Core. It starts as zeroed host pages.
#pragma once

#include <array>

#include "emu/isa/flags.hpp"

namespace rex64::emu::native {

// Flags, as the words that they follow from. The last instruction that set all of them is one layer, and the later ones
// that set only some are further layers. Rules appear as their numbers; a further layer's is zero while it is absent.
struct FlagWords {
  u32 rule;  // A small second word rides in the upper bits: see PendingFlags.
  u8 has_carry;
  u8 rotation_rule;
  u8 is_rotation_newer;  // Than the count. Both set OF.
  u8 count_rule;
  std::array<u64, 6> words;  // Three for the first layer, then one each for the count, the carry and the rotation.
};

// From the guest address of an indirect jump's target to its code. An address lies in its slot or in the next.
class CodeTable {
 public:
  struct Entry {
    u64 address;
    const u8* code;
  };

  void initialise() {
    empty(0);
    empty(1);
  }

  static constexpr u32 slot(u64 address) { return static_cast<u16>(address); }
  const Entry* entries() const { return entries_.data(); }

  const u8* find(u64 address) const {
    const Entry* const first = &entries_[slot(address)];
    return first[0].address == address ? first[0].code : first[1].address == address ? first[1].code : nullptr;
  }

  void insert(u64 address, const u8* code) {
    Entry* const first = &entries_[slot(address)];
    if (first[0].code && slot(first[0].address) == slot(address)) first[1] = first[0];
    first[0] = {address, code};
  }

  void erase(u64 address) {
    for (const u32 place : {slot(address), slot(address) + 1}) {
      if (entries_[place].address == address) empty(place);
    }
  }

 private:
  // Gives the slot an address that cannot be looked up there. Zero does that for every slot but the first two.
  void empty(u32 place) { entries_[place] = {place + 2, nullptr}; }

  std::array<Entry, (1 << 16) + 1> entries_;
};

// The commonest members come first, where x86-64 reaches them with one byte of displacement.
struct alignas(4096) Frame {
  static constexpr u32 max_sites = 1 << 19;

  std::array<u64, 3> stack_top;  // An x86-64 host's stack pointer is in here, and its calls overwrite that word.
  std::array<u64, 6> registers;  // Guest registers for which the host has none.
  FlagWords flags;
  bool computes_floats;  // MXCSR allows what the back end does for floating point.
  std::array<u64, 8> temporaries;
  FlagWords ignored_flags;  // Where a shift by zero puts its flags.

  // The back end's own.
  std::array<u64, 2> spare;
  u64 host_stack;
  u64 host_float_control;

  CodeTable table;
  std::array<const u8*, max_sites> cells;  // Where each site leads.
};

}  // namespace rex64::emu::native
