// The command line, the standard streams, limits and the ways to end.
#include "tests/support/command.hpp"

#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/support/elf_file.hpp"

namespace rex64::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

const std::string act = REX64_GUESTS "/act";

void expect_one_line(const Outcome& outcome, const std::string& ending, const std::string& words) {
  EXPECT_EQ(outcome.ending(), ending) << outcome.errors;
  const std::string crash_report = ending.starts_with("signal") ? "(  [^\n]*\n)+" : "";
  EXPECT_THAT(outcome.errors, testing::MatchesRegex("rex64: [^\n]*\n" + crash_report));
  EXPECT_THAT(outcome.errors.substr(0, outcome.errors.find('\n')), HasSubstr(words));
}

class Command : public testing::Test {
 protected:
  Outcome run_code(const std::string& code, Words options = {}) {
    options.push_back(scratch.write("code", ElfFile(code).bytes()));
    return run_rex64(options);
  }

  nlohmann::json status_of(Words words) {
    const std::string file = scratch.path() + "/status.json";
    words.insert(words.begin(), {"--status-file", file});
    run_rex64(words);
    return nlohmann::json::parse(read_file(file));
  }

  ScratchFolder scratch;
};

TEST_F(Command, EveryWordAfterTheProgramIsTheGuests) {
  const Words tail{act, "echo", "--help", "--", "", "[a,b]", "run", "--stats", "a b", "%%"};
  for (Words words : {Words{}, {"run"}, {"--"}, {"run", "--engine", "interpreter"}, {"--cpu=x86-64", "--"}}) {
    words.insert(words.end(), tail.begin(), tail.end());
    const Outcome outcome = run_rex64(words);
    EXPECT_EQ(outcome.output, "<" + act + "><echo><--help><--><><[a,b]><run><--stats><a b><%%>");
    EXPECT_EQ(outcome.errors, "");
  }
}

TEST_F(Command, StreamsAndEnvironmentPassThrough) {
  const Outcome outcome = run_rex64({act, "cat"}, {.input = "a\0\r\n\xff"s});
  EXPECT_EQ(outcome.output, "a\0\r\n\xff"s);
  EXPECT_EQ(outcome.errors, "a\0\r\n\xff"s);
  EXPECT_EQ(run_rex64({act, "getenv", "A"}, {.environment = Words{"A=b=c"}}).output, "b=c");
}

TEST_F(Command, StatusAndSignalPassThroughInSilence) {
  EXPECT_EQ(run_rex64({act, "exit", "200"}).status, 200);
  for (const int signal : {SIGTERM, SIGABRT, SIGKILL, SIGPIPE}) {
    const Outcome outcome = run_rex64({act, "raise", std::to_string(signal)});
    EXPECT_EQ(outcome.signal, signal);
    EXPECT_EQ(outcome.errors, "");
  }
}

TEST_F(Command, PathIsSearchedForAFileThatCanRun) {
  scratch.write("first/tool", "MZ");
  scratch.write("second/tool/folder", "");
  scratch.write("third/tool", read_file(act));
  const Setting setting{.folder = scratch.path(), .environment = Words{"PATH=/nowhere:first:second:third"}};
  EXPECT_EQ(run_rex64({"tool", "echo"}, setting).output, "<tool><echo>");
  expect_one_line(run_rex64({"tool"}, {.folder = scratch.path(), .environment = Words{"PATH=first"}}), "status 126",
                  "Windows");
}

TEST_F(Command, ADownloadedFileNeedsNoExecuteBitAndNoPath) {
  scratch.write("downloaded", read_file(act));
  EXPECT_EQ(run_rex64({"downloaded", "exit", "3"}, {.folder = scratch.path()}).status, 3);
}

TEST_F(Command, AScriptRunsInItsInterpreter) {
  scratch.write("act", read_file(act), true);
  scratch.write("script", "#!./act echo\n");
  EXPECT_EQ(run_rex64({"./script", "x"}, {.folder = scratch.path()}).output, "<./act><echo><./script><x>");
}

TEST_F(Command, HelpAndVersion) {
  const Outcome help = run_rex64({"--help"});
  EXPECT_EQ(help.status, 0);
  EXPECT_THAT(help.output, AllOf(HasSubstr("--max-instructions N"), HasSubstr("Examples:")));
  EXPECT_THAT(run_rex64({"--version"}).output, testing::MatchesRegex("rex64 [0-9.]+\n"));
}

TEST_F(Command, BadOptionsGive125) {
  expect_one_line(run_rex64({}), "status 125", "no program");
  expect_one_line(run_rex64({"--fast", act}), "status 125", "--fast");
  expect_one_line(run_rex64({"--timeout"}), "status 125", "--timeout");
  const Words bad[] = {{"--engine", "warp"},       {"--cpu", "i486"},
                       {"--max-memory", "lots"},   {"--max-memory", "-1"},
                       {"--max-memory", "1X"},     {"--max-memory", "99999999999T"},
                       {"--max-instructions", ""}, {"--max-instructions", "1e30"},
                       {"--max-processes", "0"},   {"--timeout", "0"},

                       {"--timeout", "nan"},       {"--timeout", "-2"},
                       {"--root", "/nowhere"},     {"--root", ""},
                       {"--sysroot", act}};
  for (const Words& option : bad)
    expect_one_line(run_rex64({option[0], option[1], act, "exit", "0"}), "status 125", option[0]);
  expect_one_line(run_rex64({act, "exit", "0"}, {.environment = Words{"REX64_ENGINE=warp"}}), "status 125", "--engine");
  expect_one_line(run_rex64({"--status-file", "/nowhere/file", act, "exit", "0"}), "status 125", "/nowhere/file");
}

TEST_F(Command, AMissingProgramGives127) {
  expect_one_line(run_rex64({"no-such-program"}), "status 127", "no-such-program: not found");
  expect_one_line(run_rex64({"./no/such"}), "status 127", "./no/such: No such file");
  expect_one_line(run_rex64({""}), "status 127", "empty");
  expect_one_line(run_rex64({"--root", scratch.path(), act}), "status 127", "inside the root");
  expect_one_line(run_rex64({"./a\n\033[2J"}), "status 127", "a\\x0a\\x1b[2J");
}

TEST_F(Command, AFileThatCannotRunGives126) {
  ElfFile dynamic;
  dynamic.set_interpreter("/lib/no-such-ld.so");
  expect_one_line(run_rex64({scratch.path()}), "status 126", "directory");
  expect_one_line(run_rex64({"/dev/zero"}), "status 126", "not a regular file");
  expect_one_line(run_rex64({scratch.write("script", "#!" + act + "_object")}), "status 126", "its interpreter");
  expect_one_line(run_rex64({act + "_object"}), "status 126", "object file");
  expect_one_line(run_rex64({REX64_GUESTS "/libact.so"}), "status 126", "shared library");
  expect_one_line(run_rex64({scratch.write("cut", read_file(act).substr(0, 9000))}), "status 126", "cut short");
  expect_one_line(run_rex64({scratch.write("crlf", "#!/bin/sh\r\n")}), "status 126", "CRLF");
  expect_one_line(run_rex64({scratch.write("dynamic", dynamic.bytes())}), "status 126", "--sysroot");
}

TEST_F(Command, AFaultIsOneLine) {
  expect_one_line(run_code("\x8b\x40\x08"), "signal 11",
                  "SIGSEGV: read from unmapped memory at 0x8, by the instruction at 0x400200: mov");
  expect_one_line(run_code("\xff\xe4"), "signal 11", "SIGSEGV: jump to non-executable memory at 0x7ff");
  expect_one_line(run_code("\xf7\xf1"), "signal 8", "SIGFPE: division by zero at 0x400200: div %ecx [f7 f1]");
  expect_one_line(run_code("\x0f\x0b"), "signal 4", "SIGILL: invalid instruction at 0x400200: ud2 [0f 0b]");
  expect_one_line(run_code("\xcc"), "signal 5", "SIGTRAP: breakpoint at 0x400200: int3");
  expect_one_line(run_code("\xf4"), "signal 11", "privileged instruction at 0x400200: hlt");
  expect_one_line(run_code("\x0f\x28\x44\x24\x01"), "signal 11", "misaligned");
}

TEST_F(Command, AnInstructionOutsideTheModelIsNamed) {
  const Outcome avx512 = run_code("\x62\xf1\x7c\x48\x58\xc1");
  expect_one_line(avx512, "signal 4", "vaddps %zmm1, %zmm0, %zmm0 [62 f1 7c 48 58 c1]");
  EXPECT_THAT(avx512.errors, HasSubstr("AVX512"));
  const std::string vzeroupper_int3 = "\xc5\xf8\x77\xcc";
  expect_one_line(run_code(vzeroupper_int3, {"--cpu", "x86-64-v2"}), "signal 4", "x86-64-v2");
  EXPECT_EQ(run_code(vzeroupper_int3).signal, SIGTRAP);
}

TEST_F(Command, LimitsGive125) {
  expect_one_line(run_rex64({"--max-instructions", "1M", act, "spin"}), "status 125", "instruction limit of 1000000");
  expect_one_line(run_rex64({"--max-memory", "0.015625G", act, "hoard"}), "status 125", "memory limit of 16 MiB");
  expect_one_line(run_rex64({"--max-memory", "1", act, "hoard"}), "status 125", "memory limit");
  expect_one_line(run_rex64({"--max-memory", "4M", act, "fragment"}), "status 125", "memory limit");
  expect_one_line(run_rex64({"--timeout", "50ms", act, "spin"}), "status 125", "time limit");
  expect_one_line(run_rex64({"--timeout", "0.05", act, "sleep"}), "status 125", "time limit");
  const Outcome flood = run_rex64({"--max-output", "10000", act, "flood"});
  expect_one_line(flood, "status 125", "output limit");
  EXPECT_EQ(flood.output.size(), 10000U);
  EXPECT_EQ(run_rex64({"--max-processes", "10", act, "breed"}).output, "9");
}

#ifndef REX64_SANITIZED  // AddressSanitizer reserves terabytes.
TEST_F(Command, TheHostsDataLimitIsNoCrash) {
  const auto limited = [](const std::string& kilobytes, const std::string& what) {
    return run({"sh", "-c", "ulimit -d " + kilobytes + " && exec \"$@\"", "sh", rex64_path(), act, what});
  };
  EXPECT_EQ(limited("2000000", "echo").ending(), "status 0");
  expect_one_line(limited("200000", "hoard"), "status 125", "out of memory");
}
#endif

TEST_F(Command, StatisticsOutliveTheGuestsStreams) {
  const std::string exit_in_three = "\x6a\x3c\x58\x0f\x05";
  EXPECT_THAT(run_code(exit_in_three, {"--stats"}).errors, testing::ContainsRegex("^instructions: +3\n"));
  EXPECT_THAT(run_rex64({"--stats", act, "close"}).errors, HasSubstr("syscalls:"));
}

TEST_F(Command, StatisticsNameUnsupportedSyscalls) {
  const std::string rseq = "\xb8\x4e\x01\0\0"s, unknown = "\xb8\xe7\x03\0\0"s;  // mov $NUMBER, %eax
  const std::string syscall = "\x0f\x05", int_0x80 = "\xcd\x80";
  const std::string code =
      rseq + syscall + rseq + syscall + unknown + syscall + rseq + int_0x80 + "\x6a\x3c\x58" + syscall;  // exit
  EXPECT_THAT(run_code(code, {"--stats"}).errors,
              testing::ContainsRegex(" rseq, 2 times\n.* number 999, once\n.* number 334 of int 0x80, once\n"));
}

TEST_F(Command, TheStatusFileTellsEndingsApart) {
  const nlohmann::json exited = status_of({act, "exit", "125"});
  EXPECT_EQ(exited["reason"], "exit");
  EXPECT_EQ(exited["status"], 125);
  EXPECT_EQ(status_of({act, "raise", "6"})["signal_name"], "SIGABRT");
  EXPECT_EQ(status_of({"--max-instructions", "12345", act, "spin"})["instructions"], 12345);
  EXPECT_EQ(status_of({"--max-instructions", "1", act, "spin"})["reason"], "instruction-limit");
  EXPECT_EQ(status_of({"--max-memory", "8M", act, "hoard"})["reason"], "memory-limit");
  EXPECT_EQ(status_of({"--max-output", "1", act, "flood"})["reason"], "output-limit");
  EXPECT_EQ(status_of({"--timeout", "1ms", act, "sleep"})["reason"], "timeout");
  EXPECT_EQ(status_of({"./no-such-\xff"})["reason"], "not-found");
  EXPECT_EQ(status_of({act + "_object"})["reason"], "cannot-run");
}

}  // namespace
}  // namespace rex64::test
