// What the processor promises beyond each instruction's meaning: budgets, exact faults, and code that changes.
#include "emu/processor.hpp"

#include <gtest/gtest.h>

namespace rex64::emu {
namespace {

using Code = std::vector<u8>;

constexpr Protection everything{true, true, true};
constexpr u64 text = 0x40'0000;
constexpr u64 second_page = text + page_size;
constexpr u64 data = 0x60'0000;
constexpr u64 non_canonical = u64{1} << 60;

class EveryEngine : public testing::TestWithParam<Engine>, private Surroundings {
 protected:
  EveryEngine() {
    space.map({.range = {text, text + 2 * page_size}, .protection = everything});
    space.map({.range = {data, data + 2 * page_size}, .protection = {.read = true, .write = true}});
    cpu.gpr[rsp] = data + page_size / 2;
  }

  void put(u64 address, const Code& code) { ASSERT_EQ(space.write(address, code, Rights::debugger), code.size()); }

  Stop run(u64 address = text, u64 budget = 1'000'000) { return run_in(space, address, budget); }
  Stop run_in(AddressSpace& where, u64 address = text, u64 budget = 1'000'000) {
    cpu.rip = address;
    return processor.run(cpu, where, budget);
  }

  // Runs to a syscall, and gives rax.
  u64 result(AddressSpace& where, u64 address = text) {
    EXPECT_EQ(run_in(where, address).reason, Stop::Reason::syscall);
    return cpu.gpr[rax];
  }
  u64 result(u64 address = text) { return result(space, address); }

  PhysicalMemory memory;
  Processor processor{memory, *this, CpuModel::x86_64_v3, GetParam()};
  AddressSpace space{memory};
  CpuState cpu;

 private:
  u64 timestamp() override { return 0; }
  u64 random() override { return 0; }
};

Code returning(u8 value) { return {0xb8, value, 0, 0, 0, 0x0f, 0x05}; }  // mov eax, value; syscall
const Code jump_to_second_page{0xe9, 0xfb, 0x0f, 0, 0};

TEST_P(EveryEngine, ABudgetRetiresExactlyThatMany) {
  // again: nop; inc rax; call f; jmp again;  f: inc rbx; ret
  put(text, {0x90, 0x48, 0xff, 0xc0, 0xe8, 2, 0, 0, 0, 0xeb, 0xf5, 0x48, 0xff, 0xc3, 0xc3});
  constexpr std::array<u64, 6> offsets{0, 1, 4, 11, 14, 9};
  const CpuState start = cpu;
  for (const u64 budget : {0, 1, 2, 5, 63, 64, 65, 66, 127, 1000, 30'063, 30'064, 30'065, 100'003}) {
    cpu = start;
    const Stop stop = run(text, budget);
    EXPECT_EQ(stop.reason, Stop::Reason::budget);
    EXPECT_EQ(stop.retired, budget);
    EXPECT_EQ(cpu.rip, text + offsets[budget % 6]) << budget;
    EXPECT_EQ(cpu.gpr[rax], (budget + 4) / 6) << budget;
  }
}

TEST_P(EveryEngine, AJumpIntoABlockReusesItAndIsCountedRight) {
  put(text, {0xb9, 100, 0, 0, 0, 0x48, 0x01, 0xc8, 0xff, 0xc9, 0x75, 0xf9, 0x0f, 0x05});  // Sums rcx down from 100.
  EXPECT_EQ(run().retired, 302U);
  EXPECT_EQ(cpu.gpr[rax], 5050U);
  EXPECT_LE(processor.statistics().instructions_decoded, 5U);
}

TEST_P(EveryEngine, AStoreThatFaultsOnItsSecondPageChangesNothing) {
  put(text, {0x48, 0x83, 0xc0, 0x01, 0x48, 0x01, 0x03});  // add rax, 1; add [rbx], rax
  cpu.gpr[rax] = ~u64{0} - 1;
  cpu.gpr[rbx] = data + 2 * page_size - 4;
  const Stop stop = run();
  EXPECT_EQ(stop.retired, 1U);
  EXPECT_EQ(stop.fault.trap, Trap::page_fault);
  EXPECT_EQ(stop.fault.access, Access::write);
  EXPECT_EQ(stop.fault.address, data + 2 * page_size);
  EXPECT_EQ(cpu.rip, text + 4);
  EXPECT_EQ(cpu.rflags & flag::status, flag::sign | flag::parity);
  EXPECT_EQ(space.load<u32>(cpu.gpr[rbx]), 0U);
}

TEST_P(EveryEngine, FlagsAreExactAtAFaultEvenIfTheNextInstructionReplacesThem) {
  put(text, {0xd1, 0xe8, 0x48, 0x03, 0x03});  // shr eax, 1; add rax, [rbx]
  cpu.gpr[rax] = 1;
  EXPECT_EQ(run().reason, Stop::Reason::fault);
  EXPECT_EQ(cpu.rflags & (flag::carry | flag::zero), flag::carry | flag::zero);
}

TEST_P(EveryEngine, ANonCanonicalTargetFaultsAtTheJump) {
  const u64 stack = cpu.gpr[rsp];
  ASSERT_TRUE(space.store(stack, non_canonical));
  cpu.gpr[rax] = non_canonical;
  for (const Code& code : {Code{0xc3}, Code{0xff, 0xe0}, Code{0xff, 0xd0}, Code{0xff, 0x14, 0x24}}) {
    put(text, code);
    const Stop stop = run();
    EXPECT_EQ(stop.fault.trap, Trap::general_protection);
    EXPECT_EQ(stop.retired, 0U);
    EXPECT_EQ(cpu.rip, text);
    EXPECT_EQ(cpu.gpr[rsp], stack);
  }
}

TEST_P(EveryEngine, AnUnmappedTargetFaultsAfterTheJump) {
  put(text, {0xff, 0xd0});  // call rax, which is null
  const Stop stop = run();
  EXPECT_EQ(stop.retired, 1U);
  EXPECT_EQ(stop.fault.access, Access::execute);
  EXPECT_EQ(cpu.rip, 0U);
}

TEST_P(EveryEngine, TwoPagesOfOneInstructionMayShareATlbSlot) {
  const u64 far = data + (u64{1} << 32);
  space.map({.range = {far, far + page_size}, .protection = everything});
  ASSERT_TRUE(space.store(far, second_page));
  cpu.gpr[rbx] = far;
  put(text, {0xff, 0x13});  // call [rbx]
  put(second_page, returning(1));
  EXPECT_EQ(result(), 1U);
}

TEST_P(EveryEngine, AStoreChangesTheVeryNextInstruction) {
  put(text, {0x88, 0x1d, 1, 0, 0, 0});  // mov [rip + 1], bl
  put(text + 6, returning(0));
  for (const u8 value : {1, 2, 3}) {
    cpu.gpr[rbx] = value;
    EXPECT_EQ(result(), value);
  }
}

TEST_P(EveryEngine, DataBesideCodeDiscardsNothing) {
  put(text, {0xfe, 0x05, 2, 0, 0, 0, 0xeb, 0xf8});  // again: inc byte [rip + 2]; jmp again
  run(text, 200);
  EXPECT_EQ(space.load<u8>(text + 8), 100);
  EXPECT_EQ(processor.statistics().code_pages_discarded, 0U);
}

TEST_P(EveryEngine, CodeChangesThroughAnotherMappingThatWasWrittenBefore) {
  const auto object = std::make_shared<MemoryObject>(memory, page_size);
  space.map({.range = {second_page, second_page + page_size}, .protection = {.execute = true}, .object = object});
  space.map({.range = {data, data + page_size}, .protection = everything, .object = object, .is_shared = true});
  put(data, returning(0));
  cpu.gpr[rdi] = data;
  put(text, {0x88, 0x5f, 0x01, 0xe9, 0xf8, 0x0f, 0, 0});  // mov [rdi + 1], bl; jmp second_page
  for (const u8 value : {1, 2, 3}) {
    cpu.gpr[rbx] = value;
    EXPECT_EQ(result(), value);
  }
}

TEST_P(EveryEngine, ALinkEndsWithItsTargetsPermission) {
  put(text, jump_to_second_page);
  put(second_page, returning(1));
  EXPECT_EQ(result(), 1U);
  space.protect({second_page, second_page + page_size}, {.read = true});
  EXPECT_EQ(run().fault.cause, Cause::forbidden);
  EXPECT_EQ(cpu.rip, second_page);
  space.protect({second_page, second_page + page_size}, everything);
  EXPECT_EQ(result(), 1U);
}

TEST_P(EveryEngine, AnInstructionAcrossTwoPagesDependsOnBoth) {
  put(second_page - 2, {0x90});
  put(second_page - 1, returning(1));
  EXPECT_EQ(result(second_page - 2), 1U);
  put(second_page, {2});
  EXPECT_EQ(result(second_page - 2), 2U);
  space.unmap({second_page, second_page + page_size});
  const Stop stop = run(second_page - 2);
  EXPECT_EQ(stop.fault.address, second_page);
  EXPECT_EQ(cpu.rip, second_page - 1);
}

TEST_P(EveryEngine, ForkedSpacesShareDecodedCodeOnlyWhileItIsTheSame) {
  put(text, jump_to_second_page);
  put(second_page, returning(1));
  EXPECT_EQ(result(), 1U);
  const u64 decoded = processor.statistics().instructions_decoded;
  const auto child = space.fork();
  EXPECT_EQ(result(*child), 1U);
  EXPECT_EQ(processor.statistics().instructions_decoded, decoded);

  ASSERT_TRUE(child->store<u8>(second_page + 1, 2));
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(result(*child), 2U);
    EXPECT_EQ(result(), 1U);
  }
}

TEST_P(EveryEngine, AFullCacheStartsAgain) {
  constexpr u64 start = 0x1000'0000;
  if (GetParam() == Engine::automatic) GTEST_SKIP() << "It takes millions of instructions to fill";
  constexpr u64 count = 560'000;
  space.map({.range = {start, start + page_ceiling(8 * count + 2)}, .protection = everything});
  Code code;  // Many times: add rax, [rsp + rcx * 8]; inc edx; xor ecx, ecx
  for (u64 i = 0; i < count; ++i) code.insert(code.end(), {0x48, 0x03, 0x04, 0xcc, 0xff, 0xc2, 0x31, 0xc9});
  code.insert(code.end(), {0x0f, 0x05});
  put(start, code);
  ASSERT_TRUE(space.store<u64>(cpu.gpr[rsp], 1));
  EXPECT_EQ(run(start, 4 * count).reason, Stop::Reason::syscall);
  EXPECT_EQ(cpu.gpr[rax], count);
  cpu.gpr[rcx] = 0;
  EXPECT_EQ(run(start, 4 * count).reason, Stop::Reason::syscall);
  EXPECT_EQ(cpu.gpr[rax], 2 * count);
  EXPECT_GT(processor.statistics().cache_flushes, 0U);
}

TEST_P(EveryEngine, AHugeRepeatPausesAndGoesOn) {
  constexpr u64 start = 0x1000'0000;
  constexpr u64 count = 1 << 17;
  space.map({.range = {start, start + count}, .protection = everything});
  put(text, {0xf3, 0xac, 0x0f, 0x05});  // rep lodsb; syscall
  cpu.gpr[rsi] = start;
  cpu.gpr[rcx] = count;
  Stop stop = run();
  EXPECT_EQ(stop.retired, 0U);
  while (stop.reason == Stop::Reason::budget) stop = run();
  EXPECT_EQ(stop.retired, 2U);
  EXPECT_EQ(cpu.gpr[rsi], start + count);
}

TEST_P(EveryEngine, TheTrapFlagTrapsAfterTheInstructionThatFollowsPopf) {
  put(text, {0x68, 0x02, 0x01, 0, 0, 0x9d, 0x90, 0x90});  // push TF; popf; nop; nop
  const Stop stop = run();
  EXPECT_EQ(stop.fault.cause, Cause::single_step);
  EXPECT_EQ(cpu.rip, text + 7);
}

TEST_P(EveryEngine, TheAlignmentCheckFlagRefusesOddAccesses) {
  put(text, {0x8b, 0x04, 0x24, 0x8b, 0x44, 0x24, 0x01});  // mov eax, [rsp]; mov eax, [rsp + 1]
  cpu.rflags |= flag::alignment_check;
  EXPECT_EQ(run().fault.trap, Trap::alignment_check);
  EXPECT_EQ(cpu.rip, text + 3);
}

// The rest run long enough for code to be compiled, and for its links to be made direct.
constexpr u64 long_run = 6'000'000;

TEST_P(EveryEngine, AHotCallFollowsChangesToItsTarget) {
  put(text, {0xe8, 0xfb, 0x0f, 0, 0, 0xeb, 0xf9});  // again: call second_page; jmp again
  for (const u8 addend : {1, 2, 3}) {
    put(second_page, {0x48, 0x83, 0xc0, addend, 0xc3});  // add rax, addend; ret
    cpu.gpr[rax] = 0;
    EXPECT_EQ(run(text, long_run).retired, long_run);
    EXPECT_EQ(cpu.gpr[rax], long_run / 4 * addend);
  }
  space.protect({second_page, second_page + page_size}, {.read = true});
  EXPECT_EQ(run().retired, 1U);
}

TEST_P(EveryEngine, HotNeighbouringAccessesMayLieInTwoPages) {
  put(text, {0x48, 0xff, 0x03, 0x48, 0xff, 0x43, 0x08, 0xeb, 0xf7});  // again: inc [rbx]; inc [rbx + 8]; jmp again
  cpu.gpr[rbx] = data + page_size - 8;
  run(text, long_run);
  EXPECT_EQ(space.load<u64>(data + page_size), long_run / 3);

  space.protect({data + page_size, data + 2 * page_size}, {.read = true});
  EXPECT_EQ(run().retired, 1U);
  EXPECT_EQ(space.load<u64>(cpu.gpr[rbx]), long_run / 3 + 1);
}

TEST_P(EveryEngine, AFaultInAHotLoopHasTheFlagsOfSeveralInstructions) {
  // again: add eax, ecx; rol edx, 1; dec esi; mov dil, [rbx]; lea rbx, [rbx + 1]; jmp again
  put(text, {0x01, 0xc8, 0xd1, 0xc2, 0xff, 0xce, 0x40, 0x8a, 0x3b, 0x48, 0x8d, 0x5b, 0x01, 0xeb, 0xf1});
  constexpr u64 start = 0x1000'0000;
  constexpr u64 size = 1 << 20;
  space.map({.range = {start, start + size}, .protection = {.read = true}});
  cpu.gpr[rbx] = start;
  cpu.gpr[rdx] = 0xffff'ffff;
  cpu.gpr[rsi] = size + 1;
  EXPECT_EQ(run(text, 2 * long_run).retired, 6 * size + 3);
  EXPECT_EQ(cpu.rflags & flag::status, flag::carry | flag::zero | flag::parity);
}

TEST_P(EveryEngine, APageFullOfCallsIsCountedRight) {
  Code calls;
  while (calls.size() < page_size) calls.insert(calls.end(), {0xff, 0xd0});  // call rax
  put(text, calls);
  put(second_page, {0xff, 0xe3, 0xc3});  // jmp rbx; ret
  cpu.gpr[rax] = second_page + 2;
  cpu.gpr[rbx] = text;
  EXPECT_EQ(run(text, 1000 * (page_size + 1) + 6).reason, Stop::Reason::budget);
  EXPECT_EQ(cpu.rip, text + 6);
}

TEST_P(EveryEngine, AnUnmaskedFloatExceptionIsRaisedInHotCode) {
  put(text, {0xf2, 0x0f, 0x5e, 0xc1, 0xeb, 0xfa});  // again: divsd xmm0, xmm1; jmp again
  EXPECT_EQ(run(text, 1'000'000).reason, Stop::Reason::budget);
  EXPECT_EQ(cpu.mxcsr, 0x1f81U);
  cpu.ymm = {};
  cpu.mxcsr = 0x1f00;
  EXPECT_EQ(run().fault.trap, Trap::simd_exception);
}

std::string name_of_engine(const testing::TestParamInfo<Engine>& test) {
  return test.param == Engine::interpreter ? "interpreter" : test.param == Engine::native ? "native" : "auto";
}
INSTANTIATE_TEST_SUITE_P(, EveryEngine, testing::Values(Engine::interpreter, Engine::automatic, Engine::native),
                         name_of_engine);

}  // namespace
}  // namespace rex64::emu
