// All that a handler reaches through its one pointer.
#pragma once

#include <cstddef>

#include "emu/cpu_state.hpp"
#include "emu/interpreter/jump_table.hpp"
#include "emu/isa/flags.hpp"
#include "emu/memory/tlb.hpp"

namespace rex64::emu {

class Interpreter;

// The running thread's registers are copied here, so that they and the two tables lie at constant offsets.
// It lives in zeroed host pages, and no constructor touches the tables.
struct Core {
  u64 zero;             // Stands in for a missing base or index.
  u64 scratch;          // A memory operand that an earlier record has loaded.
  u64 scratch_address;  // An address too odd for one record.
  VectorRegister scratch_vector;
  CpuState cpu;  // Its rip and status flags are stale while handlers run.

  // The handlers' arguments, between handlers.
  Flags flags;
  i64 budget;

  Interpreter* interpreter;
  const Record* records;
  u8 call_depth;
  std::array<u64, 256> expected_returns;  // A ring of the latest calls' return addresses.
  JumpTable jumps;
  Tlb tlb;

  REX64_INLINE u8* general_register(u8 slot) { return reinterpret_cast<u8*>(this) + slot; }
  REX64_INLINE u8* vector_register(u8 slot) { return reinterpret_cast<u8*>(this) + std::size_t{slot} * 8; }
};

// A slot is a register's place in Core: in bytes for general registers, in words for vector and MMX registers.
namespace slot {
constexpr u8 zero = offsetof(Core, zero);
constexpr u8 scratch = offsetof(Core, scratch);
constexpr u8 scratch_address = offsetof(Core, scratch_address);
constexpr u8 scratch_vector = offsetof(Core, scratch_vector) / 8;
constexpr u8 fs_base = offsetof(Core, cpu.fs_base);
constexpr u8 gs_base = offsetof(Core, cpu.gs_base);
constexpr u8 gpr(u8 number) { return offsetof(Core, cpu.gpr) + number * sizeof(u64); }
constexpr u8 vector(u8 number) { return (offsetof(Core, cpu.ymm) + number * sizeof(VectorRegister)) / 8; }
constexpr u8 mmx(u8 number) { return (offsetof(Core, cpu.x87.registers) + number * sizeof(X87Register)) / 8; }
}  // namespace slot

}  // namespace rex64::emu
