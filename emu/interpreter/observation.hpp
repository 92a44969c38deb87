// What the interpreter keeps while it is observed.
#pragma once

#include "emu/decode/disassemble.hpp"
#include "emu/interpreter/access_log.hpp"
#include "emu/interpreter/jump_table.hpp"
#include "emu/isa/instruction.hpp"
#include "emu/observer.hpp"

namespace rex64::emu {

// Thrown like a Fault when an instruction that runs at full speed is about to touch watched memory.
struct WatchedAccess {};

struct Observation {
  // An instruction, ready for a single step.
  struct alignas(64) Site {
    u64 address = 0;
    u64 generation = ~u64{0};  // The code cache's, for as long as all this holds.
    EntryPoint point{};
    // For an instruction that is a single record, and can only go on or jump. Otherwise null.
    decltype(Form::perform_carefully) perform = nullptr;
    u64 target = 0;
    InstructionFacts facts{};
    std::array<u8, max_instruction_length> bytes{};
  };

  ProcessorObserver* observer = nullptr;
  Interest interest;
  bool has_new_code = false;  // The code cache has yet to hear of `interest`.

  u32 steps_to_linger = 0;
  std::optional<u64> interrupted_at;  // The breakpoint that has been reported, but whose instruction has not run.
  Flags known_flags;                  // Most instructions leave them alone, which saves working out their bits.
  u32 known_status = known_flags.status();
  CpuState before;
  AccessLog log;
  std::array<Site, 1 << 14> sites;  // Direct-mapped.
};

}  // namespace rex64::emu
