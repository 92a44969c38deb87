// rex64 trace --explain finds where a bad value was made.
#include <gtest/gtest.h>

#include <csignal>

#include "tests/support/command.hpp"

namespace rex64::test {
namespace {

struct Mistake {
  std::string name;
  int signal;
  std::string verdict;
};

TEST(Explain, NamesWhatWroteTheBadValue) {
  const Mistake mistakes[] = {
      {"null", SIGSEGV, "the bad pointer was written by the instruction at close_account"},
      {"divide", SIGFPE, "the bad divisor was written by the instruction at sell_all"},
      {"jump", SIGSEGV, "the bad pointer was written by the instruction at scribble"},
      {"name", SIGSEGV, "the bad pointer was written by the instruction at rename_account"},
      {"index", SIGSEGV, "the bad index was written by the instruction at lose_count"},
      {"unset", SIGSEGV, "the bad pointer comes from forgotten, which the program never wrote"},
      {"input", SIGSEGV, "the bad pointer was written by the kernel at "},
      {"child", 0, "the bad pointer was written by the instruction at close_account"},
  };
  for (const char* const program : {REX64_GUESTS "/mistakes", REX64_GUESTS "/mistakes_optimised"}) {
    for (const auto& [name, signal, verdict] : mistakes) {
      const Outcome outcome = run_rex64({"trace", "--explain", program, name}, {.input = std::string(48, 'A')});
      EXPECT_EQ(outcome.signal, signal) << name;
      EXPECT_NE(outcome.errors.find(verdict), std::string::npos) << program << ' ' << name << '\n' << outcome.errors;
    }
  }
}

}  // namespace
}  // namespace rex64::test
