// A decoded instruction in the form that the interpreter runs: a handler and its ready operands.
#pragma once

#include <array>
#include <limits>

#include "host/compiler.hpp"
#include "host/integers.hpp"

namespace rex64::emu {

struct Core;
struct Record;

// What is used all the time travels from handler to handler in host registers. `budget` is the number of instructions
// that may still start, as of the first instruction of the current block; the last three are the words of Flags.
#define REX64_HANDLER_PARAMETERS Core *core, const Record *record, i64 budget, u64 left, u64 right, u64 mode

REX64_HANDLER_ABI void run_carefully(REX64_HANDLER_PARAMETERS);
using Handler = decltype(&run_carefully);

#if REX64_DISPATCHES_BY_SWITCH
// A handler, and which of its cases is meant if it is the switch of switch_dispatch.hpp.
struct Dispatch {
  constexpr Dispatch(Handler handler = nullptr, u32 number = 0) : function(handler), case_number(number) {}
  constexpr operator Handler() const { return function; }

  Handler function;
  u32 case_number;
};
#else
using Dispatch = Handler;
#endif

// Registers appear as slots: see Core.
struct alignas(32) Record {
  // More than any budget, so that one test at a jump finds both a spent budget and a missing link.
  static constexpr i16 unlinked = std::numeric_limits<i16>::max();

  Dispatch handler;
  u64 displacement;       // Of the memory operand. Without one, a 64-bit constant or the return address.
  mutable i32 immediate;  // Also the slot of a fourth register operand.
  mutable i32 link;       // The distance in bytes to the record at a direct jump's target.
  union {
    i16 cost;             // What a jump takes from the budget.
    u16 misaligned_bits;  // Address bits that a vector operand in memory must have clear.
    u16 x87_opcode;       // The low three bits of the opcode, then the ModRM byte.
  };
  std::array<u8, 3> slots;  // By operand position.
  u8 base;
  u8 index;
  u8 shift;

  // Where neither `immediate` nor `link` is needed: an x87 instruction's own address, which FNSTENV reports, or the
  // latest target of an indirect jump.
  REX64_INLINE u64 spare_word() const { return u64(link) << 32 | u32(immediate); }
  REX64_INLINE void set_spare_word(u64 word) const {
    immediate = i32(word);
    link = i32(word >> 32);
  }

  REX64_INLINE const Record* offset_by(i32 bytes) const {
    return reinterpret_cast<const Record*>(reinterpret_cast<const u8*>(this) + bytes);
  }
};
static_assert(sizeof(Record) == 32);

}  // namespace rex64::emu
