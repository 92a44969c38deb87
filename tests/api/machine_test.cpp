// The public API, on programs of a few instructions.
#include "rex64/machine.hpp"

#include <gtest/gtest.h>

#include <fstream>

#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "tests/support/command.hpp"
#include "tests/support/elf_file.hpp"

namespace rex64 {
namespace {

using namespace std::string_literals;
using Reason = Stop::Reason;

constexpr u64 entry = test::ElfFile::base + test::ElfFile::code_offset;
const std::string exit_with_edi = "\x6a\x3c\x58\x0f\x05";  // push $60; pop %rax; syscall
const std::string count_forever = "\x48\xff\xc0\xeb\xfb";  // inc %rax; jmp back

Machine machine_for(const std::string& code, const Options& options = {}) {
  const test::ScratchFolder scratch;
  Machine machine(options);
  machine.load({scratch.write("code", test::ElfFile(code).bytes())}, {});
  return machine;
}

TEST(Machine, StepsOneInstructionAtATime) {
  Machine machine = machine_for(exit_with_edi);
  EXPECT_EQ(machine.registers().rip, entry);
  EXPECT_EQ(machine.step().reason, Reason::paused);
  EXPECT_EQ(machine.registers().rip, entry + 2);
  EXPECT_EQ(machine.step().reason, Reason::paused);
  EXPECT_EQ(machine.registers().rax, 60U);
  EXPECT_EQ(machine.step().reason, Reason::exited);
  EXPECT_EQ(machine.run().reason, Reason::exited);
  EXPECT_EQ(machine.statistics().instructions, 3U);
  EXPECT_EQ(machine.statistics().syscalls, 1U);
  EXPECT_THROW(machine.registers(), Error);
}

TEST(Machine, ALoopOfLongStringInstructionsKeepsToItsTimeLimit) {
  // 1: lea -0x400000(%rsp), %rdi; mov $COUNT, %ecx; REPEATED; jmp 1b
  const auto loop_of = [](const std::string& count, const std::string& repeated) {
    return "\x48\x8d\xbc\x24\x00\x00\xc0\xff\xb9"s + count + repeated + "\xeb\xef";
  };
  for (const auto& code : {loop_of("\0\0\x30\0"s, "\xf3\xaa"), loop_of("\0\x30\0\0"s, "\xf3\xae")}) {
    for (const auto& deterministic : {std::optional<Determinism>(), std::optional(Determinism{})}) {
      Machine machine = machine_for(code, {.deterministic = deterministic, .timeout = std::chrono::milliseconds(20)});
      EXPECT_EQ(machine.run().limit, Limit::time);
      EXPECT_LT(machine.statistics().instructions, 400'000U);  // Less than a thread's turn.
    }
  }
}

TEST(Machine, NativeCodeDoesNotFillWatchedBytesUnseen) {
  struct Counter : Observer {
    int count = 0;
    void on_step(const Step& /*step*/) override { ++count; }
  } counter;
  // again: lea -64(%rsp), %rdi; push $32; pop %rcx; rep stosb; jmp .+2; mov $250, %cl; loop .; jmp again
  const std::string fill = "\x48\x8d\x7c\x24\xc0\x6a\x20\x59\xf3\xaa\xeb\x00\xb1\xfa\xe2\xfe\xeb\xee"s;
  Machine machine = machine_for(fill, {.engine = Engine::native});
  const u64 watched = machine.registers().rsp - 40;
  machine.observe(&counter, {.writes = {{watched, watched + 1}}});
  machine.run_for(100 * 257);
  EXPECT_EQ(counter.count, 100);
}

#ifdef __linux__
TEST(Machine, HasNoMemoryThatIsWritableAndExecutable) {
  Machine machine = machine_for(count_forever, {.engine = Engine::native});
  machine.run_for(1'000'000);
  if (machine.statistics().native_instructions == 0) GTEST_SKIP() << "This host has no native tier";
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) EXPECT_EQ(line.find(" rwx"), std::string::npos) << line;
}

TEST(Machine, InterpretsWhereExecutableMemoryIsRefused) {
  constexpr int set_mdwe = 65, get_mdwe = 66, refuse_exec_gain = 1;
  if (prctl(get_mdwe, 0, 0, 0, 0) < 0) GTEST_SKIP() << "Linux can refuse it from 6.3 on";
  const auto is_interpreted = [] {
    prctl(set_mdwe, refuse_exec_gain, 0, 0, 0);
    Machine machine = machine_for(count_forever, {.engine = Engine::native});
    machine.run_for(1'000'000);
    return machine.registers().rax == 500'000 && machine.statistics().native_instructions == 0;
  };
  EXPECT_EXIT(std::_Exit(is_interpreted()), testing::ExitedWithCode(1), "");
}
#endif

TEST(Machine, RunsExactlyItsBudgetWhateverAnotherMachineDoes) {
  Machine first = machine_for(count_forever);
  Machine second = machine_for(count_forever);
  for (int round = 0; round < 3; ++round) {
    first.run_for(1'000'001);
    second.run_for(7);
  }
  first.run_for(0);
  EXPECT_EQ(first.registers().rax, 1'500'002U);
  EXPECT_EQ(second.registers().rax, 11U);
}

TEST(Machine, TheGuestSeesChangedRegisters) {
  Machine machine = machine_for("\xd9\xe8\x66\x0f\x7e\xdf" + exit_with_edi);  // fld1; movd %xmm3, %edi
  machine.step();
  Registers registers = machine.registers();
  EXPECT_EQ(registers.st[0], (std::array<u8, 10>{0, 0, 0, 0, 0, 0, 0, 0x80, 0xff, 0x3f}));
  EXPECT_EQ(registers.x87_status, 7 << 11);
  registers.ymm[3][0] = 42;
  registers.st[1][9] = 1;
  registers.r15 = 15;
  machine.set_registers(registers);
  EXPECT_EQ(machine.registers(), registers);
  EXPECT_EQ(machine.run().status, 42);
}

TEST(Machine, CodeThatHasRunCanBePatched) {
  Machine machine = machine_for(count_forever);
  machine.run_for(100);
  ASSERT_EQ(machine.write_memory(entry, std::as_bytes(std::span(exit_with_edi))), exit_with_edi.size());
  EXPECT_EQ(machine.run_for(100).reason, Reason::exited);
}

TEST(Machine, MemoryIsReadUpToTheFirstHole) {
  const Machine machine = machine_for(exit_with_edi);
  const Mapping first = machine.mappings().front();
  EXPECT_TRUE(first.executable && !first.writable);
  EXPECT_EQ(machine.mappings().back().name, "[stack]");
  std::array<std::byte, 16> bytes{};
  EXPECT_EQ(machine.read_memory(first.end - 4, bytes), 4U);
  EXPECT_EQ(machine.read_memory(entry, bytes), 16U);
  EXPECT_EQ(bytes[0], std::byte{0x6a});
}

TEST(Machine, AFaultIsDescribed) {
  const Stop stop = machine_for("\xb0\x10\x88\x00"s).run();  // mov $16, %al; mov %al, (%rax)
  EXPECT_EQ(stop.reason, Reason::killed);
  EXPECT_EQ(signal_name(stop.signal), "SIGSEGV");
  ASSERT_TRUE(stop.fault);
  EXPECT_EQ(stop.fault->cause, "write to unmapped memory");
  EXPECT_EQ(stop.fault->address, 16U);
  EXPECT_EQ(stop.fault->instruction_address, entry + 2);
  EXPECT_EQ(stop.fault->bytes, (std::vector<u8>{0x88, 0}));
  EXPECT_EQ(stop.fault->registers.rax, 16U);
}

TEST(Machine, AWaitingGuestDoesNotBlockRunFor) {
  Machine machine = machine_for("\xb0\x22\x0f\x05", {.timeout = std::chrono::milliseconds(500)});  // pause()
  EXPECT_EQ(machine.run_for(100).reason, Reason::waiting);
  const Stop stop = machine.run();
  EXPECT_EQ(stop.reason, Reason::limit);
  EXPECT_EQ(stop.limit, Limit::time);
}

TEST(Machine, MisuseThrows) {
  Machine machine;
  EXPECT_THROW(machine.run(), Error);
  EXPECT_THROW(machine.load({}), Error);
  EXPECT_THROW(machine.load({"/no/such"}), Error);
  EXPECT_THROW(machine_for(exit_with_edi).load({"again"}), Error);
  EXPECT_THROW(machine_for(exit_with_edi, {.root = "/no/such"}), Error);
}

}  // namespace
}  // namespace rex64
