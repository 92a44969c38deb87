// What the command says about each kind of crash.
#include <gmock/gmock.h>

#include <algorithm>

#include "tests/support/command.hpp"
#include "tests/support/elf_file.hpp"

namespace rex64::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

const std::string crash = REX64_GUESTS "/crash";

std::string report_of(const Words& words) {
  const Outcome outcome = run_rex64(words);
  EXPECT_THAT(outcome.errors, testing::MatchesRegex("rex64: SIG[^\n]*\n(  [^\n]*\n)+"));
  return outcome.errors;
}

// "crash.c:12" for the line that ends with this comment.
std::string line_marked(const std::string& comment) {
  const std::string source = read_file(REX64_CRASH_SOURCE);
  const std::string before = source.substr(0, source.find("// " + comment + "\n"));
  return "crash.c:" + std::to_string(std::ranges::count(before, '\n') + 1);
}

TEST(Crash, EachKindHasItsOwnWords) {
  const std::pair<std::string, std::string> kinds[] = {
      {"null", "null pointer: a member or element at offset 8"},
      {"null-call", "null pointer: a call"},
      {"constant", "write to read-only memory: constant, in section .rodata"},
      {"recursion", "stack overflow"},
      {"huge", "stack overflow"},
      {"thread", "stack overflow"},
      {"smash", "overwritten return address: ret took 0x4141414141414141"},
      {"smash-zero", "overwritten return address: ret took 0x0"},
      {"data", "execution of data: not_code, in section .data"},
      {"misalign", "misaligned stack: movaps"},
      {"trap", "trap: a compiler puts ud2"},
      {"divide", "division by zero"}};
  for (const auto& [how, words] : kinds)
    EXPECT_THAT(report_of({crash, how}), HasSubstr("\n  cause:   " + words)) << how;
}

TEST(Crash, FramesHaveFunctionsAndLines) {
  const auto frame = [](const std::string& function, const std::string& comment) {
    return " +#[0-3] +0x[0-9a-f]+ " + function + "\\+[0-9]+ at " + line_marked(comment) + "\n";
  };
  for (const std::string variant : {"", "_static", "_debug_frame", "_packed"}) {
    EXPECT_THAT(report_of({crash + variant, "null"}),
                ContainsRegex(frame("inner", "reads") + frame("middle", "calls inner") +
                              frame("outer", "calls middle") + frame("main", "calls outer")));
  }
}

TEST(Crash, TheBacktraceCrossesLibrariesSignalsAndWildCalls) {
  EXPECT_THAT(report_of({crash, "qsort"}), AllOf(ContainsRegex("compare.*libc.so.* main\\+"), Not(HasSubstr("guess"))));
  EXPECT_THAT(report_of({crash, "handler"}),
              AllOf(ContainsRegex("handler.*divide.* main\\+"), Not(HasSubstr("guess"))));
  EXPECT_THAT(report_of({crash, "null-call"}), ContainsRegex("from: +call\\+.* main\\+"));
}

TEST(Crash, AnAbortNamesItsReasonAndTheCall) {
  const std::pair<std::string, std::string> kinds[] = {
      {"assert", "failed assertion[^\n]*\n  from: +check[^ ]+ at " + line_marked("asserts")},
      {"double-free", "heap error[^\n]*\n  from: +release[^ ]+ at " + line_marked("frees")},
      {"canary", "stack buffer overflow[^\n]*\n  from: +smash_canary"}};
  for (const std::string variant : {"", "_static"}) {
    for (const auto& [how, words] : kinds) {
      const Outcome outcome = run_rex64({crash + variant, how});
      EXPECT_EQ(outcome.ending(), "signal 6");
      EXPECT_THAT(outcome.errors, ContainsRegex("\nrex64: SIGABRT: the program aborted\n  cause: +" + words));
    }
  }
}

TEST(Crash, AFaultInALibraryNamesTheCall) {
  EXPECT_THAT(report_of({crash, "strlen"}), ContainsRegex("from: +measure[^ ]+ at " + line_marked("measures")));
}

TEST(Crash, TheFirstTenChildrenAreReportedInATrace) {
  EXPECT_EQ(run_rex64({crash, "children"}).errors, "");
  const Outcome outcome = run_rex64({"trace", "--limit", "1", "-o", "-", crash, "children"});
  EXPECT_EQ(outcome.ending(), "status 0");
  EXPECT_THAT(outcome.errors,
              testing::MatchesRegex("(rex64: child process [0-9]+ \\(crash\\): SIGSEGV[^\n]*\n(  [^\n]*\n)+){10}"));
}

TEST(Crash, ReadingSymbolsTakesNoneOfTheGuestsMemory) {
  const ScratchFolder scratch;
  const std::string large = scratch.write("large", read_file(crash + "_static") + std::string(16 << 20, 'x'));
  EXPECT_THAT(report_of({"--max-memory", "1M", large, "null"}), HasSubstr(line_marked("reads")));
}

TEST(Crash, RecursionIsFolded) {
  const std::string report = report_of({crash, "recursion"});
  EXPECT_THAT(report, ContainsRegex("recursion: [0-9]{5,} more frames[^\n]*\n[^\n]* main\\+"));
  EXPECT_LT(std::ranges::count(report, '\n'), 20);
}

TEST(Crash, TheMappingIsShown) {
  EXPECT_THAT(report_of({crash, "thread"}), ContainsRegex("write to inaccessible memory.*mapping: [^ ]+ --- "));
  EXPECT_THAT(report_of({crash, "constant"}), ContainsRegex("mapping: 0x[0-9a-f]+-0x[0-9a-f]+ r-- [^\n]*/crash\n"));
  EXPECT_THAT(report_of({crash, "recursion"}), ContainsRegex("mapping: none; [0-9]+ bytes below [^\n]*\\[stack\\]"));
}

TEST(Crash, TheEntryPointHasNoCaller) {
  const ScratchFolder scratch;
  EXPECT_THAT(report_of({scratch.write("returns", ElfFile("\xc3").bytes())}), HasSubstr("return from the entry point"));
}

TEST(Crash, TheGuestsNamesStayText) {
  std::string bytes = read_file(crash);
  for (std::size_t at = 0; (at = bytes.find("middle", at)) != std::string::npos;) bytes.replace(at, 6, "\n\033[2Jm");
  const ScratchFolder scratch;
  EXPECT_THAT(report_of({scratch.write("hostile", bytes), "null"}), HasSubstr("\\x0a\\x1b[2Jm+"));
}

}  // namespace
}  // namespace rex64::test
