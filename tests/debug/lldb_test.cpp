// What a person does in LLDB.
#include "tests/debug/debuggers.hpp"

namespace rex64::test {
namespace {

std::string lldb(const Words& commands, const Words& rest) { return in_batch(lldb_words(commands, rest)); }

TEST_F(Lldb, StepsWatchesAndCallsFunctions) {
  EXPECT_TRUE(has_in_order(lldb({"b sum", "continue", "next", "next", "step", "bt", "finish", "print square(7)",
                                 "watchpoint set variable counter", "continue", "continue", "watchpoint delete 1",
                                 "image list", "memory region $sp", "continue"},
                                {subject}),
                           {"stopped", "sum(rounds=5)", "square(n=0)", "`main(", "Return value", "= 49", "new value: 1",
                            "libc.so.6", "rw- [stack]", "total 30", "exited with status = 3"}));
}

TEST_F(Lldb, ShowsThreadsSignalsAndVectorRegisters) {
  EXPECT_TRUE(has_in_order(lldb({"b work", "continue", "continue", "thread list"}, {subject, "threads"}),
                           {"thread #2", "thread #3", "  thread #1", "* thread #3"}));
  EXPECT_TRUE(has_in_order(lldb({"continue"}, {subject, "signals"}), {"stop reason = signal SIGUSR1"}));
  EXPECT_TRUE(has_in_order(
      lldb({"b -K false -n filled_up", "continue", "register read --format uint32_t[] ymm3"}, {subject, "vectors"}),
      {"ymm3 = {0x00000001 0x00000002", "0x00000008}"}));
}

TEST_F(Lldb, GoesBackwards) {
  EXPECT_TRUE(has_in_order(lldb({"b square", "b mark", "continue", "continue", "continue", "reverse-continue",
                                 "frame variable n", "reverse-stepi", "monitor goto end", "stepi", "frame variable n"},
                                {subject}),
                           {"square(n=2)", "(int) n = 1", "the present", "(int) n = 2"}));
}

TEST_F(Lldb, RunsAgainInTheEmulator) {
  const ScratchFolder folder;
  EXPECT_TRUE(has_in_order(
      lldb({"monitor arguments echo \"once more\" < " + folder.write("input", "a line\n"), "process kill", "b echo",
            "run", "run", "monitor step", "continue"},
           {subject}),
      {"echo(argc=3", "echo(argc=3", "the present", "[once more]", "read a line", "exited with status = 3"}));
}

TEST_F(Lldb, SharesATerminalWithTheGuest) {
  Terminal terminal(lldb_words({}, {subject, "echo"}));
  terminal.await("stop reason");
  terminal.type("continue\n");
  terminal.await("unset");
  terminal.type("\3");
  terminal.await("stop reason = signal SIGINT");
  terminal.type("run\n");
  terminal.await("unset");
  terminal.type("hello\n");
  terminal.await("read hello");
  terminal.await("exited with status = 3");
  terminal.type("quit\n");
  EXPECT_EQ(terminal.await_exit(), 0);
}

}  // namespace
}  // namespace rex64::test
