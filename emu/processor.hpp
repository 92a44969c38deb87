// The processor: runs one thread for a budget of instructions and says why it stopped.
#pragma once

#include <memory>

#include "emu/cpu_model.hpp"
#include "emu/cpu_state.hpp"
#include "emu/engine.hpp"
#include "emu/fault.hpp"
#include "emu/memory/address_space.hpp"

namespace rex64::emu {

class Interpreter;
class ProcessorObserver;
class ProfileListener;
struct Interest;
struct ProfileOptions;

// What instructions can sense of the world outside the machine.
class Surroundings {
 public:
  virtual ~Surroundings() = default;
  virtual u64 timestamp() = 0;  // For RDTSC and RDTSCP.
  virtual u64 random() = 0;     // For RDRAND.
};

struct Stop {
  enum class Reason : u8 {
    budget,
    syscall,         // SYSCALL has retired: rip is past it, and rcx and r11 hold rip and rflags.
    legacy_syscall,  // INT 0x80 has retired.
    fault,
  };
  Reason reason = Reason::budget;
  bool is_resting = false;  // The run has ended early, after an instruction that took long.
  u64 retired = 0;
  Fault fault{};
};

// How far a run has come.
struct Progress {
  const CpuState* cpu;
  u64 retired;
};

struct ProcessorStatistics {
  u64 instructions_retired = 0;
  u64 instructions_decoded = 0;
  u64 blocks_decoded = 0;
  u64 code_pages_discarded = 0;  // Because their bytes changed or went away.
  u64 cache_flushes = 0;         // Because the block cache was full.
  u64 tlb_fills = 0;
  u64 instructions_compiled = 0;
  u64 host_instructions_emitted = 0;  // Without those that run only on the way to the interpreter.
  u64 native_instructions_retired = 0;
};

// One per machine. It outlives the address spaces that it has run, and its PhysicalMemory outlives it.
class Processor {
 public:
  Processor(PhysicalMemory& memory, Surroundings& surroundings, CpuModel model, Engine engine = Engine::automatic);
  Processor(const Processor&) = delete;
  Processor& operator=(const Processor&) = delete;
  ~Processor();

  // Retires exactly `budget` instructions, unless a syscall or a fault comes first. A repeated string instruction is
  // one instruction. So that the caller keeps control, a long one ends the run with Reason::budget and fewer retired,
  // and a very long one does so before it is done.
  // Throws std::bad_alloc (MemoryLimitReached is one) when memory runs out.
  Stop run(CpuState& cpu, AddressSpace& space, u64 budget);

  // Replaces the observer, which may be null, and its interest. It makes no difference to what the guest does.
  void observe(ProcessorObserver* observer, Interest interest);
  // These two are for observers of the processor and of pages. The first is empty when no run is in progress.
  std::optional<Progress> progress() const;
  // Ends the run, with Reason::budget unless there is another: at once, or soon if it is running at full speed.
  void interrupt();

  // Replaces the listener, which may be null, between runs. The old one first hears the rest of its counts.
  void profile(ProfileListener* listener, const ProfileOptions& options);

  CpuModel model() const;
  const ProcessorStatistics& statistics() const;

 private:
  std::unique_ptr<Interpreter> interpreter_;
};

}  // namespace rex64::emu
