// Decoding, dispatch and memory, each alone.
#include <benchmark/benchmark.h>

#include <random>
#include <string>

#include "emu/decode/decoder.hpp"
#include "emu/processor.hpp"

namespace rex64::emu {
namespace {

using namespace std::string_view_literals;

constexpr u64 code_address = 0x400000;
constexpr u64 data_address = 0x10000000;
constexpr Protection read_write{.read = true, .write = true};

// What compilers emit most. None of them jumps or faults while rbx points to data.
constexpr std::string_view common_instructions[] = {
    "\x48\x89\xc1",          // mov %rax, %rcx
    "\x48\x8b\x53\x08",      // mov 8(%rbx), %rdx
    "\x89\x4b\x10",          // mov %ecx, 16(%rbx)
    "\x48\x01\xd0",          // add %rdx, %rax
    "\x83\xee\x03",          // sub $3, %esi
    "\x31\xf7",              // xor %esi, %edi
    "\x48\x8d\x74\x88\x04",  // lea 4(%rax,%rcx,4), %rsi
    "\x0f\xb6\x7b\x01",      // movzbl 1(%rbx), %edi
    "\x48\xc1\xe1\x02",      // shl $2, %rcx
    "\x48\x0f\xaf\xc6",      // imul %rsi, %rax
    "\x66\x0f\xef\xc1",      // pxor %xmm1, %xmm0
};

std::string random_code(i64 instructions) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every run must see the same code.
  std::string code;
  while (instructions-- > 0) code += common_instructions[random() % std::size(common_instructions)];
  return code;
}

std::span<const u8> bytes_of(std::string_view text) { return {reinterpret_cast<const u8*>(text.data()), text.size()}; }

// A processor that runs `body` in an endless loop, with rbx pointing to data.
class Loop : Surroundings {
 public:
  explicit Loop(std::string body, u64 data_size = page_size) {
    const i32 back = -static_cast<i32>(body.size() + 5);
    body.append("\xe9").append(reinterpret_cast<const char*>(&back), sizeof back);
    space_.map({.range = {code_address, page_ceiling(code_address + body.size())}, .protection = {.execute = true}});
    space_.map({.range = {data_address, data_address + data_size}, .protection = read_write});
    benchmark::DoNotOptimize(space_.write(code_address, bytes_of(body), Rights::debugger));
    cpu.rip = code_address;
    cpu.gpr[rbx] = data_address;
    cpu.gpr[rsp] = data_address + data_size;
  }

  bool run(u64 instructions) { return processor_.run(cpu, space_, instructions).retired == instructions; }

  // Items are instructions.
  void measure(benchmark::State& state) {
    constexpr u64 slice = 1'000'000;
    run(slice);  // Decodes the code and touches the data.
    while (state.KeepRunningBatch(slice)) {
      if (!run(slice)) return state.SkipWithError("the loop faulted");
    }
    state.SetItemsProcessed(state.iterations());
  }

  CpuState cpu;

 private:
  u64 timestamp() override { return 0; }
  u64 random() override { return 0; }

  PhysicalMemory memory_;
  Processor processor_{memory_, *this, CpuModel::x86_64_v3, Engine::interpreter};
  AddressSpace space_{memory_};
};

void decode_instructions(benchmark::State& state) {
  constexpr i64 count = 1000;
  const std::string code = random_code(count);
  Decoder decoder(CpuModel::x86_64_v3);
  while (state.KeepRunningBatch(count)) {
    Decoded instruction;
    for (std::size_t offset = 0; offset < code.size(); offset += instruction.length) {
      benchmark::DoNotOptimize(decoder.decode(bytes_of(code).subspan(offset), code_address + offset, instruction));
    }
  }
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(decode_instructions);

// Code that runs once, as most of a short program's does: decoding, choosing handlers and filling the block cache.
void decode_blocks(benchmark::State& state) {
  constexpr i64 count = 20'000;
  const std::string code = random_code(count);
  while (state.KeepRunningBatch(count)) benchmark::DoNotOptimize(Loop(code).run(count));
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(decode_blocks);

// The argument is the loop's length. Long loops are more than the host's branch predictor can learn.
void dispatch_straight_code(benchmark::State& state) { Loop(random_code(state.range(0))).measure(state); }
BENCHMARK(dispatch_straight_code)->RangeMultiplier(8)->Range(8, 32768);

// call f; jmp over; f: ret
void dispatch_calls(benchmark::State& state) { Loop(std::string("\xe8\x02\0\0\0\xeb\x01\xc3"sv)).measure(state); }
BENCHMARK(dispatch_calls);

// The argument is the number of pages, each of which is written in turn. Many are more than the TLB holds.
void memory_across_pages(benchmark::State& state) {
  const u64 size = state.range(0) * page_size;
  Loop loop("\x48\x01\x04\x0b\x48\x01\xf1\x48\x21\xd1", size);  // add %rax, (%rbx,%rcx); add %rsi, %rcx; and %rdx, %rcx
  loop.cpu.gpr[rsi] = page_size + 64;
  loop.cpu.gpr[rdx] = size - 1;
  loop.measure(state);
}
BENCHMARK(memory_across_pages)->RangeMultiplier(16)->Range(1, 65536);

constexpr i64 touched_pages = 4096;

void touch_pages(AddressSpace& space) {
  for (u64 page = 0; page < touched_pages; ++page)
    benchmark::DoNotOptimize(space.store(data_address + page * page_size, page));
}

// Items are pages: mapped, touched, shared with a child, copied on write and freed.
void memory_touch_and_fork(benchmark::State& state) {
  PhysicalMemory memory;
  while (state.KeepRunningBatch(touched_pages)) {
    AddressSpace space(memory);
    space.map({.range = {data_address, data_address + touched_pages * page_size}, .protection = read_write});
    touch_pages(space);
    touch_pages(*space.fork());
  }
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(memory_touch_and_fork);

}  // namespace
}  // namespace rex64::emu
