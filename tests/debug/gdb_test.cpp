// What a person does in GDB, forwards and backwards.
#include <filesystem>

#include "tests/debug/debuggers.hpp"

namespace rex64::test {
namespace {

std::string gdb(const Words& commands, const Words& rest, const Setting& setting = {}) {
  return in_batch(gdb_words(commands, rest), setting);
}

TEST_F(Gdb, StartsAtTheEntryAndStepsThroughSource) {
  EXPECT_TRUE(has_in_order(
      gdb({"monitor step", "break sum", "continue", "next", "next", "step", "backtrace", "finish", "info proc mappings",
           "info sharedlibrary", "continue"},
          {subject}),
      {"Step 0,", "Breakpoint 1, sum (rounds=5)", "square (n=0)", "#2 ", "in main", "Value returned is $1 = 0", "r-xp",
       subject, "[stack]", "Yes", "libc.so.6", "total 30", "exited with code 03", "status 0"}));
}

TEST_F(Gdb, CallsFunctionsAndChangesVariables) {
  EXPECT_TRUE(has_in_order(
      gdb({"break sum", "continue", "print square(12)", "print scale(1.5, \"four\")", "set var rounds = 3", "continue"},
          {subject}),
      {"$1 = 144", "$2 = 6", "total 5"}));
}

TEST_F(Gdb, HasAnyNumberOfWatchpointsOfAnySize) {
  Words commands{"break main", "continue", "watch line", "rwatch account.balance"};
  for (int i = 0; i < 8; ++i) commands.push_back("watch account.name[" + std::to_string(i) + ']');
  commands.insert(commands.end(), 9, "continue");
  EXPECT_TRUE(has_in_order(gdb(commands, {subject, "crash"}),
                           {"Hardware watchpoint 11", "New value = 102 'f'", "New value = 116 't'",
                            "New value = 32 ' '", "Hardware read watchpoint 3", "Value = ", "crash ()"}));
}

TEST_F(Gdb, EvaluatesConditionsAsItWouldItself) {
  const Words conditions{"n == 700",
                         "n * 3 - 1 > 2000 && (n & 7) == 5",
                         "n / -7 == -50 && n % 4 != 2",
                         "(signed char)n < -100 || !~n",
                         "(n << 4 >> 2 ^ 1 | 2) >= 1003u",
                         "counter > 5000 ? n : 0",
                         "*account.balance == 30 && $rip != 0"};
  const auto stops = [&](const std::string& side) {
    Words commands{"set breakpoint condition-evaluation " + side, "break square"};
    for (const std::string& condition : conditions)
      commands.insert(commands.end(), {"condition 1 " + condition, "run"});
    const std::string output = gdb(commands, {static_subject, "sum", "1000"});
    return output.substr(output.find("Breakpoint 1,"));
  };
  const std::string ours = stops("target");
  EXPECT_TRUE(has_in_order(ours, {"n=700", "n=669", "n=351", "n=128", "n=250", "n=26", "n=5"}));
  EXPECT_EQ(ours, stops("host"));
}

TEST_F(Gdb, ReadsAndWritesVectorAndX87Registers) {
  EXPECT_TRUE(has_in_order(gdb({"break *filled_up", "continue", "print $ymm3.v8_int32", "print $st0", "print/x $ftag",
                                "set $ymm3.v8_int32[7] = 99", "set $st0 = 2.5", "continue"},
                               {subject, "vectors"}),
                           {"{1, 2, 3, 4, 5, 6, 7, 8}", "3.14159265358979", "0x4fff", "lanes 1 99, top 2.50"}));
}

TEST_F(Gdb, StopsInALibraryThatIsLoadedLater) {
  EXPECT_TRUE(has_in_order(gdb({"set breakpoint pending on", "break triple", "continue", "next", "print calls",
                                "print own", "print (int)errno", "continue"},
                               {subject, "library", REX64_GUESTS "/plugin.so"}),
                           {"triple (n=14)", "$1 = 1", "$2 = 5", "$3 = 33", "tripled 42"}));
}

TEST_F(Gdb, ShowsThreadsAndCanRunOneAlone) {
  EXPECT_TRUE(has_in_order(
      gdb({"break mark", "continue", "info threads", "print own", "set scheduler-locking on", "continue", "thread 3",
           "continue", "print own", "print counter", "set scheduler-locking off", "continue", "print counter"},
          {subject, "threads"}),
      {"Thread 2 \"<one>\" hit", "  1 ", "* 2 ", "  3 ", "$1 = 1", "No unwaited-for children", "Thread 3 \"two\" hit",
       "$2 = 2", "$3 = 1", "Thread 1 \"subject\" hit", "$4 = 3"}));
}

TEST_F(Gdb, PassesDropsAndReplacesSignals) {
  const Words guest{subject, "signals"};
  EXPECT_TRUE(has_in_order(gdb({"continue", "print $_siginfo.si_code", "continue", "continue"}, guest),
                           {"received signal SIGUSR1", "$1 = -6", "received signal SIGUSR1", "handled 34"}));
  EXPECT_TRUE(has_in_order(gdb({"continue", "signal 0", "signal SIGUSR2"}, guest), {"handled 26"}));
  EXPECT_TRUE(has_in_order(gdb({"continue", "print square(2)", "break handle", "continue", "backtrace"}, guest),
                           {"$1 = 4", "handle (signal=10)", "<signal handler called>", "signals ()"}));
}

TEST_F(Gdb, LetsACrashBeMendedOrTakeItsCourse) {
  EXPECT_TRUE(has_in_order(
      gdb({"continue", "set $rax = &counter", "set var account.balance = &counter", "signal 0", "run", "continue"},
          {subject, "crash"}),
      {"received signal SIGSEGV", "exited with code 03", "received signal SIGSEGV", "bad pointer",
       "terminated with signal SIGSEGV"}));
}

TEST_F(Gdb, FollowsEitherSideOfAFork) {
  EXPECT_TRUE(has_in_order(gdb({"break mark", "continue", "set follow-fork-mode child", "run", "continue", "backtrace",
                                "reverse-continue", "continue", "continue"},
                               {subject, "forks"}),
                           {"Detaching after fork from child", "total 5", "mark (place=2)", "mark (place=1)",
                            "is executing new program", "mark (place=5)", "sum (rounds=3)",
                            "No more reverse-execution history", "mark (place=5)", "exited with code 03"}));
}

TEST_F(Gdb, RunsAgainWithArgumentsAndRedirections) {
  const ScratchFolder folder;
  folder.write("some input", "from a file\n");
  const std::string output =
      gdb({"run", "set environment GREETING hello", "run echo 'a b' '' c < 'some input' >out 2>&1", "run echo >> out",
           "run echo < missing", "run $(date)"},
          {subject, "echo", "<b>", "$(date)", "it's"}, {.folder = folder.path()});
  EXPECT_TRUE(has_in_order(output, {"[<b>][$(date)][it's] unset", "missing: No such file", "has no shell"}));
  EXPECT_EQ(read_file(folder.path() + "/out"), "[a b][][c] hello\nread from a file\n hello\n");
}

TEST_F(Gdb, SeesOnlyWhatAConfinedGuestSees) {
  const ScratchFolder folder;
  const std::string secret = folder.write("secret", "outside\n");
  folder.write("box/subject", read_file(static_subject), true);
  folder.write("box/secret", "inside\n");
  const std::string output =
      gdb({"remote get " + secret + " copy", "remote get /../secret copy", "remote put copy /new",
           "run echo < " + secret, "run echo < ../secret", "set remote exec-file " + subject, "run"},
          {"--root", "box", "/subject"}, {.folder = folder.path()});
  EXPECT_TRUE(has_in_order(output, {"No such file", "Read-only", "No such file", "read inside", "failed"}));
  EXPECT_EQ(read_file(folder.path() + "/copy"), "inside\n");
  EXPECT_FALSE(std::filesystem::exists(folder.path() + "/box/new"));
}

TEST_F(Gdb, NeverRunsTheProgramOnTheHost) {
  EXPECT_TRUE(has_in_order(gdb({"disconnect", "run"}, {static_subject}), {"Don't know how to run"}));
}

TEST_F(Gdb, EndsTheRunAtALimit) {
  EXPECT_TRUE(has_in_order(gdb({"continue"}, {"--max-instructions", "1M", subject, "spin"}),
                           {"rex64: ", "limit", "terminated with signal SIGKILL"}));
}

TEST_F(Gdb, LetsTheGuestFinishAfterDetaching) {
  EXPECT_TRUE(has_in_order(gdb({"break square", "continue", "detach"}, {subject, "sum", "1000000"}),
                           {"square (n=0)", "total "}));
}

TEST_F(Gdb, FindsWhoLastWroteAVariableFromACrash) {
  EXPECT_TRUE(has_in_order(gdb({"continue", "monitor writer account+8 8", "watch -location account.balance",
                                "reverse-continue", "print i", "backtrace", "delete", "continue", "continue"},
                               {subject, "crash"}),
                           {"SIGSEGV", "by the instruction at rename_account+",
                            "subject.c:", "Old value = ", "rename_account (name=", "$1 = 11", "in crash ()",
                            "received signal SIGSEGV", "terminated with signal SIGSEGV"}));
}

TEST_F(Gdb, StepsBackwardsThroughLibcWithoutRepeatingOutput) {
  const std::string output =
      gdb({"break mark", "continue", "reverse-finish", "reverse-next 3", "delete", "break square if n == 3",
           "reverse-continue", "print counter", "reverse-step", "reverse-step", "reverse-step", "print counter",
           "delete", "reverse-continue", "monitor step", "continue"},
          {subject});
  EXPECT_TRUE(
      has_in_order(output, {"total 30", "mark(total);", "printf(\"total", "square (n=3)", "$1 = 5", "counter = total;",
                            "No more reverse-execution history", "Step 0, in the past", "exited with code 03"}));
  EXPECT_EQ(output.find("total 30"), output.rfind("total 30"));
}

TEST_F(Gdb, GoesBackThroughThreadsSignalsForksAndInput) {
  const Words commands{"handle SIGUSR1 nostop",
                       "break mark if place != 1 && counter > 2",
                       "continue",
                       "watch counter",
                       "reverse-continue",
                       "reverse-continue"};
  EXPECT_TRUE(has_in_order(gdb(commands, {subject, "threads"}),
                           {"\"two\" hit", "Old value = 3", "New value = 1", "\"<one>\" hit", "New value = 0"}));
  EXPECT_TRUE(has_in_order(gdb(commands, {subject, "signals"}),
                           {"New value = 24", "signal=10", "New value = 10", "signal=14"}));
  EXPECT_TRUE(has_in_order(gdb(commands, {subject, "forks"}), {"New value = 0", "No more reverse-execution history"}));
  EXPECT_TRUE(has_in_order(gdb({"break main", "continue", "break exit", "continue", "delete", "watch line[0]",
                                "reverse-continue", "backtrace", "continue"},
                               {subject, "echo"}, {.input = "typed\n"}),
                           {"Old value = 116 't'", "read", "in echo", "New value = 116 't'"}));
}

TEST_F(Gdb, StepsBackInTheChosenThread) {
  EXPECT_TRUE(has_in_order(
      gdb({"break mark", "continue", "continue", "info threads", "thread 1", "reverse-stepi", "x/i $pc", "thread"},
          {subject, "threads"}),
      {"=> ", "syscall", "Current thread is 1"}));
}

TEST_F(Gdb, GoesToAStepAndRefusesToChangeThePast) {
  const std::string first =
      gdb({"break square if n == 2", "continue", "monitor step"}, {"--deterministic", static_subject});
  const std::string step = std::to_string(std::stoull(after(first, "Step ")));
  EXPECT_TRUE(has_in_order(
      gdb({"break mark", "continue", "monitor goto " + step, "frame", "set var counter = 77", "print counter",
           "monitor goto 99999999", "monitor goto end", "frame", "set var counter = 77", "print counter"},
          {"--deterministic", static_subject}),
      {"Step " + step + ", in the past", "square (n=2)", "the past cannot be changed", "$1 = 1", "only steps 0 to",
       "the present", "mark (place=30)", "$2 = 77"}));
}

TEST_F(Gdb, WalksThePageTable) {
  EXPECT_TRUE(has_in_order(
      gdb({"monitor walk $rsp", "monitor walk main", "monitor walk 0x0", "monitor walk mian", "monitor"}, {subject}),
      {"pml4 255", "[stack]", "r-x", ".text", "none, so an access faults", "main", "monitor goto"}));
}

// Each lock is picked with what the debugger shows, knowing nothing of the source.
TEST_F(Gdb, OpensTheVault) {
  if (!host_runs_guests) GTEST_SKIP() << "it follows the code that GCC makes";
  const ScratchFolder folder;
  std::string answers;
  const auto attempt = [&](const std::string& guess, Words commands) {
    folder.write("answers", answers + guess + '\n');
    commands.insert(commands.begin(), "set breakpoint pending on");
    return gdb(commands, {REX64_GUESTS "/vault"}, {.folder = folder.path()});
  };
  // It goes back from the alarm to its call, and then over the jump to the comparison that failed.
  const auto from_alarm = [](const Words& then) {
    Words commands{"break puts",      "run < answers",    "delete",          "up 2",
                   "tbreak *$pc - 5", "reverse-continue", "reverse-stepi 2", "x/i $pc"};
    commands.insert(commands.end(), then.begin(), then.end());
    return commands;
  };

  const std::string password =
      after(attempt("guess", {"break 'strcmp@plt'", "run < answers", "printf \"wanted: %s\\n\", $rsi"}), "wanted: ");
  answers += password + '\n';

  const std::string second = attempt("1", from_alarm({"print $eax == 1 ? $edx : $eax"}));
  EXPECT_TRUE(has_in_order(second, {"Lock 1 is open.", "=> ", "cmp"}));
  answers += after(second, "$1 = ") + '\n';

  std::string numbers;
  for (int i = 0; i < 3; ++i)
    numbers += after(attempt(numbers + '0', from_alarm({"print $rdx == 0 ? $rax : $rdx"})), "$1 = ") + ' ';
  answers += numbers + '\n';

  const std::string fourth = attempt(
      "x", from_alarm({"print $rax", "up", "tbreak *$pc - 2", "reverse-continue", "stepi", "eval \"break *%lu\", $pc",
                       "run answers", "x/bx $pc", "shell sed -i.old s/^x$/12345/ answers", "run answers", "continue"}));
  EXPECT_TRUE(has_in_order(fourth, {"Lock 3 is open.", "cmp    $0x5", "$1 = 1", "Breakpoint 4, ", ":\t0x55",
                                    "Breakpoint 4, ", "Lock 4 is open.", "exited normally"}));
}

TEST_F(Gdb, SharesATerminalWithTheGuest) {
  Terminal terminal(gdb_words({"set confirm off"}, {subject, "echo"}));
  const auto command = [&](const std::string& line) {
    terminal.await("(gdb) ");
    terminal.type(line + '\n');
  };
  command("continue");
  terminal.await("unset");
  terminal.type("\3");
  terminal.await("received signal SIGINT");
  command("print square(9)");
  terminal.await("$1 = 81");
  command("continue");
  terminal.await("Continuing.");
  terminal.type("hello\n");
  terminal.await("read hello");

  command("run spin");
  terminal.await("spinning");
  terminal.type("\3");
  terminal.await("spin ()");

  command("break mark");
  command("run keys");
  command("shell stty -a");
  terminal.await(" icanon");
  command("continue");
  terminal.await("press a key");
  terminal.type("k");
  terminal.await("pressed k");
  command("quit");
  EXPECT_EQ(terminal.await_exit(), 0);
}

TEST_F(Gdb, LeavesADetachedGuestToCtrlC) {
  Terminal terminal(gdb_words({"detach", "quit"}, {subject, "spin"}));
  terminal.await("spinning");
  EXPECT_EQ(terminal.await_exit("\3"), -1);
}

TEST_F(Gdb, TakesOddNamesAsTextAndLeavesNothingBehind) {
  const ScratchFolder folder, temporary;
  const std::string program =
      folder.write("-ex shell touch hit;`touch hit`\n$(touch hit)", read_file(static_subject), true);
  Words words = gdb_words({"shell ls $TMPDIR | wc -l", "break echo", "continue", "continue"},
                          {program, "echo", "-ex", "`touch hit`"});
  const Setting setting{.folder = folder.path(),
                        .environment = Words{"TMPDIR=" + temporary.path(), std::string("PATH=") + std::getenv("PATH")}};
  EXPECT_TRUE(has_in_order(in_batch(words, setting), {"0\n", "Breakpoint 1, echo", "[-ex][`touch hit`]"}));
  EXPECT_FALSE(std::filesystem::exists(folder.path() + "/hit"));
}

TEST(NoDebugger, SaysWhatToInstall) {
  const Outcome outcome = run_rex64({"debug", static_subject}, {.environment = Words{"PATH=/nowhere"}});
  EXPECT_TRUE(has_in_order(outcome.errors, {"no debugger", "apt install gdb-multiarch", "brew install"}));
  EXPECT_EQ(outcome.status, 125);
  EXPECT_EQ(run_rex64({"debug", "--debugger", "false", static_subject}).status, 1);
  EXPECT_EQ(run_rex64({"debug", "./missing"}).status, 127);
}

}  // namespace
}  // namespace rex64::test
