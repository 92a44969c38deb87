// What the examples in programs/ print.
#include <gmock/gmock.h>

#include <csignal>

#include "tests/support/command.hpp"

namespace rex64::test {
namespace {

void expect_output(const std::string& program, const std::string& output) {
  const Outcome outcome = run_rex64({REX64_PROGRAMS "/" + program});
  EXPECT_EQ(outcome.output, output);
  EXPECT_EQ(outcome.errors, "");
  EXPECT_EQ(outcome.ending(), "status 0");
}

TEST(Programs, HelloWithoutLibc) { expect_output("hello_without_libc", "Hello from _start\n"); }

TEST(Programs, Hello) { expect_output("hello", "before main\nHello, world!\nafter main\n"); }

TEST(Programs, Initialisers) {
  expect_output("initialisers",
                "greeting is \"constant\", in .rodata\n"
                "answer is 42, in .data\n"
                "p points to \"def\", from .data\n"
                "zeroes[99999] is 0, in .bss\n");
}

TEST(Programs, WeakSymbols) {
  expect_output("weak_symbols", "replaced() is the strong one\nkept() is the weak one\nmissing is null\n");
}

TEST(Programs, CallingConvention) {
  expect_output("calling_convention",
                "on the stack: 7 and 8\nthe sum is 36\nby value: 10 11 12\nthrough the hidden pointer: 20 21 22\n");
}

TEST(Programs, Heap) {
  expect_output("heap",
                "the break moved up by 1048576 bytes\nthe last byte holds 7\ngiven back and taken again, it holds 0\n");
}

TEST(Programs, LazyBinding) {
  expect_output("lazy_binding",
                "at first: 0 of 2 slots lead into the C library\n"
                "after calling printf: 1 of 2 slots lead into the C library\n"
                "after calling getppid: 2 of 2 slots lead into the C library\n");
}

TEST(Programs, ReadOnlyPage) {
  const Outcome outcome = run_rex64({REX64_PROGRAMS "/read_only_page"});
  EXPECT_EQ(outcome.output, "A copy on the stack\n");
  EXPECT_THAT(outcome.errors, testing::StartsWith("rex64: SIGSEGV: write to read-only memory at 0x"));
  EXPECT_EQ(outcome.signal, SIGSEGV);
}

}  // namespace
}  // namespace rex64::test
