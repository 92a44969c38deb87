// rex64 trace, as a user runs it.
#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>

#include "tests/support/command.hpp"

namespace rex64::test {
namespace {

const std::string control = REX64_GUESTS "/control";
const std::string accesses = REX64_GUESTS "/accesses";
const std::string hello = REX64_PROGRAMS "/hello";

Outcome trace(Words words, const std::string& input = "") {
  words.insert(words.begin(), "trace");
  return run_rex64(words, {.input = input});
}

// In the script, "$0" is rex64 and "$1" the program.
Outcome shell(const std::string& script, const std::string& program) {
  return run({"sh", "-c", script, rex64_path(), program});
}

testing::AssertionResult has(const std::string& text, const Words& pieces_in_order) {
  std::size_t at = 0;
  for (const std::string& piece : pieces_in_order) {
    at = text.find(piece, at);
    if (at == std::string::npos) return testing::AssertionFailure() << "no '" << piece << "' in its place in\n" << text;
  }
  return testing::AssertionSuccess();
}

std::string calls(const std::string& how) { return trace({"--show", "calls", "--no-libc", control, how}).errors; }

TEST(Calls, MainIsFoundInAStrippedProgram) {
  EXPECT_TRUE(has(trace({"--show", "calls", "--no-libc", REX64_GUESTS "/stripped_dynamic"}).errors,
                  {"__libc_start_main(", "  stripped_dynamic+0x", "\"Hello", "} stripped_dynamic+0x", " = 0\n"}));
}

TEST(Instructions, ATraceThatHasEndedComesBeforeLaterOutput) {
  EXPECT_TRUE(has(shell(R"("$0" trace --limit 1 "$1" 2>&1)", hello).output, {"_start", "Hello"}));
}

TEST(Instructions, ShowWhatChanged) {
  EXPECT_TRUE(has(trace({accesses}).errors,
                  {"1  _start ", "lea first(%rip), %rsi", "rbx=0x6867666564636261", "addb $0x1, counter(%rip)",
                   "[counter] -> 0x34  [counter] <- 0x35", "call leaf", "[stack 0x", "nopl",
                   "xmm0=0x706f6e6d6c6b6a696867666564636261", "rep movsw",
                   "[first, 6 bytes] -> 0x666564636261  [second, 6 bytes] <- 0x666564636261", "DF=1", "loop again"}));
}

TEST(Instructions, ComeInIntelSyntaxToo) {
  EXPECT_TRUE(has(trace({"--syntax", "intel", accesses}).errors, {"add byte ptr [rip+counter], 0x1"}));
}

TEST(Instructions, HaveColourOnlyWhenAsked) {
  EXPECT_TRUE(has(trace({"--color", "always", accesses}).errors, {"\x1b["}));
  EXPECT_FALSE(has(trace({accesses}).errors, {"\x1b["}));
}

TEST(Instructions, HaveSourceLinesFromDwarf4) {
  EXPECT_TRUE(has(trace({"--function", "twice", control, "none"}).errors, {"control.cpp:", "return 2 * n;", "ret"}));
}

TEST(Calls, FindTheArgumentsAroundRecords) {
  constexpr int types = 17;
  const char* const script =
      R"("$0" trace --show calls --function take --function give "$1" 2>&1 | grep -c 'whole=7, real=2.5)')";
  EXPECT_EQ(shell(script, REX64_GUESTS "/records").output, std::to_string(2 * types) + "\n");
}

TEST(Calls, SurviveTailCalls) {
  EXPECT_TRUE(has(calls("tail"), {"tail(n=1) ends in a tail call\n", "twice(n=2) = 4\n"}));
}

TEST(Calls, SurviveLongjmp) { EXPECT_TRUE(has(calls("longjmp"), {"leap() {", "} leap is unwound", "twice(n=0) = 0"})); }

TEST(Calls, SurviveExceptions) {
  EXPECT_TRUE(has(calls("throw"), {"space::thrower(value=1.5) {", "} space::thrower is unwound", "twice(n=0) = 0"}));
}

TEST(Calls, SurviveSignals) { EXPECT_TRUE(has(calls("signal"), {"--- SIGUSR1", "handler(10)\n", "} raise@plt = 0"})); }

TEST(Calls, SurviveThreads) {
  EXPECT_TRUE(has(calls("thread"), {"]  worker(NULL) {", "]    twice(n=4) = 8", "]  } worker = NULL"}));
}

TEST(Calls, FollowChildrenThatOutliveTheProgram) { EXPECT_TRUE(has(calls("fork"), {"twice(n=3) = 6"})); }

TEST(Syscalls, ReadAsInStrace) {
  EXPECT_TRUE(has(trace({"--show", "syscalls", control, "read"}, "a\n\1").errors,
                  {"openat(AT_FDCWD, \"", "O_RDONLY|O_CLOEXEC", "PROT_READ|PROT_EXEC, MAP_PRIVATE|MAP_FIXED",
                   "read(0, \"a\\n\\1\", 8) = 3", "exit_group(0) = ?", "+++ exited with 0 +++"}));
}

TEST(Pages, ShowCopiesAfterFork) {
  EXPECT_TRUE(has(trace({"--show", "pages", "--from", "main", control, "fork"}).errors,
                  {"copy on write", "(stack) is copied"}));
}

TEST(Filters, KeepTheStepNumbersOfAFullTrace) {
  const auto lines = [](const std::string& options, const std::string& pattern) {
    return shell("\"$0\" trace " + options + " \"$1\" 2>&1 >/dev/null | grep -E '" + pattern + "' | cut -c 1-29", hello)
        .output;
  };
  const std::string in_main = "^ *[0-9]+  main";
  const std::string whole = lines("", in_main);
  EXPECT_NE(whole, "");
  for (const char* options : {"--function main", "--no-libc", "--from main --to exit"})
    EXPECT_EQ(lines(options, in_main), whole) << options;
  EXPECT_EQ(lines("--from 100 --to 102", "."), lines("", "^ *10[012] "));
  EXPECT_EQ(lines("--from 100 --limit 3", "."), lines("", "^ *10[012] "));
}

TEST(Filters, LetTheProgramRunOn) {
  const Outcome outcome = trace({"--limit", "2", hello});
  EXPECT_EQ(outcome.output, "before main\nHello, world!\nafter main\n");
  EXPECT_EQ(std::ranges::count(outcome.errors, '\n'), 2);
}

TEST(Filters, WatchOnlyTheirBytes) {
  EXPECT_TRUE(has(trace({"--watch", "counter+4:4", control, "signal"}).errors, {"handler", "[counter+4] <- 0x1"}));
  EXPECT_FALSE(has(trace({"--watch", "counter:4", control, "signal"}).errors, {"handler"}));
  EXPECT_TRUE(has(trace({"--watch", "counter", control, "read"}, "AB").errors,
                  {"read syscall changed [counter, 2 bytes] <- 0x4241"}));
}

TEST(Filters, SuggestNearNames) {
  for (const std::string& program : {hello, control}) {
    const Outcome outcome = trace({"--function", "mian", program, "none"});
    EXPECT_EQ(outcome.ending(), "status 125");
    EXPECT_TRUE(has(outcome.errors, {"no symbol 'mian'; did you mean main"}));
  }
}

TEST(Filters, TakeTemplatesWithOrWithoutTheirArguments) {
  const auto calls_of = [](const std::string& name) {
    return trace({"--show", "calls", "--function", name, control, "templates"}).errors;
  };
  EXPECT_TRUE(has(calls_of("space::same"), {"same<int>(value=5) = 5"}));
  EXPECT_TRUE(has(calls_of("space::same"), {"same<char>("}));
  EXPECT_TRUE(has(calls_of("space::same<char>"), {"same<char>("}));
  EXPECT_FALSE(has(calls_of("space::same<char>"), {"same<int>("}));
}

TEST(Filters, SayWhatIsWrongWithAName) {
  EXPECT_TRUE(has(trace({"--function", "thrower", control, "none"}).errors, {"did you mean space::thrower?"}));
  EXPECT_TRUE(has(trace({"--watch", "own_counter", control, "none"}).errors, {"'own_counter' is thread-local"}));
}

TEST(Filters, RefuseNonsense) {
  for (const Words& words : {Words{"--watch", "12", hello},
                             {"--from", "0xzz", hello},
                             {"--show", "all", hello},
                             {"--format", "lackey", "--show", "calls", hello},
                             {"-o", "/no/such/folder", hello}}) {
    EXPECT_EQ(trace(words).ending(), "status 125") << words[1];
  }
}

TEST(StrippedPrograms, AreTracedByAddress) {
  const std::string stripped = REX64_GUESTS "/stripped";
  EXPECT_TRUE(has(trace({"--show", "calls", "--limit", "5", stripped}).errors, {"  0x", "() {"}));
  EXPECT_TRUE(has(trace({"--function", "main", stripped}).errors, {"it is stripped"}));
}

TEST(Explain, FollowsAFramePointerToTheStoreThatSpoiledIt) {
  EXPECT_TRUE(has(trace({"--explain", REX64_PROGRAMS "/overflow", std::string(20, 'A')}).errors,
                  {"the bad pointer was written by the instruction at copy+"}));
}

TEST(Explain, BlamesASyscall) {
  const Outcome outcome = trace({"--explain", control, "smash"}, std::string(64, 'A'));
  EXPECT_EQ(outcome.signal, SIGSEGV);
  EXPECT_TRUE(has(outcome.errors, {"the return address of take_input", "0x4141414141414141", "by the read syscall"}));
}

TEST(Output, IsQuietOnAClosedPipe) {
  const Outcome outcome = shell("{ \"$0\" trace -o - \"$1\" loop; echo $? >&2; } | head -n 1", control);
  EXPECT_EQ(outcome.errors, "141\n");
}

TEST(Output, IsJsonOnEveryLine) {
  const Outcome outcome = shell(
      "\"$0\" trace --format jsonl --no-libc --show instructions,calls,syscalls,stack,loader,pages \"$1\" signal 2>&1 "
      "| python3 -c '"
      "import json, sys; print(*sorted({json.loads(line)[\"type\"] for line in sys.stdin}))'",
      control);
  EXPECT_EQ(outcome.output,
            "binding call first_stack instruction load mapping page return signal stack start syscall task\n");
}

TEST(Lackey, MatchesValgrindApartFromTheStack) {
  if (!host_runs_guests || run({"sh", "-c", "command -v valgrind"}).status != 0) GTEST_SKIP() << "it needs Valgrind";
  const std::string mask = " \"$1\" 2>&1 | grep -v == | sed -E 's/ [0-9a-f]{9,},/ STACK,/'";
  const std::string ours = shell("\"$0\" trace --format lackey" + mask, accesses).output;
  EXPECT_TRUE(has(ours, {"I  ", " M "}));
  EXPECT_EQ(ours, shell("valgrind --tool=lackey --trace-mem=yes --basic-counts=no" + mask, accesses).output);
}

TEST(Lackey, LoadsAPositionIndependentProgramLow) {
  EXPECT_TRUE(trace({"--format", "lackey", "--function", "twice", control, "none"}).errors.starts_with("I  0010"));
}

}  // namespace
}  // namespace rex64::test
