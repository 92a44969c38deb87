// Runs cases in the emulator.
#pragma once

#include "emu/processor.hpp"
#include "tests/differential/case.hpp"

namespace rex64::differential {

class Emulator : private emu::Surroundings {
 public:
  // More instructions than any case runs.
  static constexpr u64 whole_case = 100'000;

  struct Run {
    Outcome outcome;
    u64 retired = 0;
  };

  explicit Emulator(emu::CpuModel model, emu::Engine engine = emu::Engine::interpreter);

  // Runs the case to its end, `budget` instructions at a time. What was decoded stays while the code is the same.
  Run run(const Case& test, u64 budget);

 private:
  u64 timestamp() override { return 0x0123'4567'89ab'cdef; }
  u64 random() override { return 0xfedc'ba98'7654'3210; }

  void map(u64 address, u64 size, emu::Protection protection);
  void update(u64 address, std::span<const u8> bytes);

  emu::PhysicalMemory memory_;
  emu::Processor processor_;
  emu::AddressSpace space_{memory_};
};

}  // namespace rex64::differential
