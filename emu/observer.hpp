// What the processor tells an observer, and how the observer says what it wants to hear of.
#pragma once

#include <span>

#include "emu/cpu_state.hpp"
#include "emu/memory/range_set.hpp"

namespace rex64::emu {

// Whatever lies outside it runs at full speed.
struct Interest {
  bool every_instruction = false;
  RangeSet code{};    // The instructions that start here.
  RangeSet reads{};   // The instructions that read these addresses.
  RangeSet writes{};  // And those that write them.
  RangeSet breakpoints{};
};

// All the elements that a repeated string instruction reads or writes through one pointer are one access.
struct ObservedAccess {
  using Bytes = std::array<u8, sizeof(VectorRegister)>;

  u64 address;
  u32 size;
  bool is_write;
  Bytes value;     // As many of its first bytes as fit, afterwards.
  Bytes previous;  // The same bytes before a write.
};

enum class InstructionKind : u8 { other, jump, call, ret, syscall, repeated_string };

// What decoding tells of an instruction.
struct InstructionFacts {
  InstructionKind kind = InstructionKind::other;
  u8 length = 0;
  u8 string_pointers = 0;  // How many a repeated string instruction goes through.
  bool reads_memory = false;
  bool modifies_memory = false;       // One operand is both read and written.
  bool uses_other_registers = false;  // Beyond the general ones, rip and rflags.
};

struct ObservedInstruction {
  u64 number;  // Within this run, from 1.
  std::span<const u8> bytes;
  InstructionFacts facts;
  bool is_complete;        // False when a repeated string instruction has paused.
  const CpuState& before;  // Without facts.uses_other_registers, only gpr, rip and rflags are valid.
  const CpuState& after;
  std::span<const ObservedAccess> accesses;
};

// While it is called, it may use all of Processor but run().
class ProcessorObserver {
 public:
  virtual ~ProcessorObserver() = default;
  // The instruction has run. One that faults is not reported.
  virtual void on_instruction(const ObservedInstruction& instruction) = 0;
  // The instruction at a breakpoint is about to run.
  virtual void on_breakpoint() = 0;
};

}  // namespace rex64::emu
