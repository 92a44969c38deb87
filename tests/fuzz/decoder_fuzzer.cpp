// Any bytes can be disassembled and run, and running them in blocks gives what single steps give.
#include <cstdlib>

#include "emu/decode/disassemble.hpp"
#include "emu/processor.hpp"

using namespace rex64;

namespace {

constexpr u64 budget = 64;
constexpr emu::Range code{0x10000, 0x11000};
constexpr emu::Range data{0x11000, 0x13000};

struct FixedSurroundings : emu::Surroundings {
  u64 timestamp() override { return 1; }
  u64 random() override { return 2; }
};

// Flags are left out: at a fault they need only be right where the program could still read them.
struct Effect {
  u64 retired = 0;
  u64 rip = 0;
  std::array<u64, 16> gpr{};
  std::array<emu::VectorRegister, 16> ymm{};
  std::array<u8, data.end - code.start> memory{};
  bool operator==(const Effect&) const = default;
};

Effect run(std::span<const u8> bytes, u64 stride) {
  emu::PhysicalMemory memory;
  FixedSurroundings surroundings;
  emu::Processor processor(memory, surroundings, emu::CpuModel::x86_64_v3);
  emu::AddressSpace space(memory);
  space.map({.range = code, .protection = {.read = true, .write = true, .execute = true}});
  space.map({.range = data, .protection = {.read = true, .write = true}});

  // The code ends with its page, so that decoding also meets a page that it may not execute.
  emu::CpuState cpu;
  cpu.rip = code.end - bytes.size();
  if (space.write(cpu.rip, bytes) != bytes.size()) std::abort();
  cpu.gpr.fill(data.start + emu::page_size - 4);
  cpu.gpr[emu::rcx] = 5;
  cpu.gpr[emu::rbx] = cpu.rip;

  Effect effect;
  for (emu::Stop stop; stop.reason == emu::Stop::Reason::budget && effect.retired < budget;) {
    stop = processor.run(cpu, space, std::min(stride, budget - effect.retired));
    effect.retired += stop.retired;
  }
  effect.rip = cpu.rip;
  effect.gpr = cpu.gpr;
  effect.ymm = cpu.ymm;
  if (space.read(code.start, effect.memory) != effect.memory.size()) std::abort();
  return effect;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const u8* input, std::size_t size) {
  const std::span bytes(input, std::min<std::size_t>(size, code.size()));
  const auto text = emu::disassemble(bytes, code.start);
  if (text && (text->length > bytes.size() || text->text.empty())) std::abort();
  if (run(bytes, budget) != run(bytes, 1)) std::abort();
  return 0;
}
