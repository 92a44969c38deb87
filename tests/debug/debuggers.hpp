// Runs rex64 debug with the real GDB and LLDB: in batch mode, or on a terminal as a person would.
#pragma once

#include <gtest/gtest.h>

#include "tests/support/command.hpp"

namespace rex64::test {

inline const std::string subject = REX64_GUESTS "/subject", static_subject = REX64_GUESTS "/static_subject";

// The tests of a debugger that is not installed are skipped.
template <const char* name>
class WithDebugger : public testing::Test {
  void SetUp() override {
    if (run({"sh", "-c", std::string("command -v ") + name}).status != 0) GTEST_SKIP() << name << " is not installed";
  }
};
inline constexpr char gdb_name[] = "gdb", lldb_name[] = "lldb";
using Gdb = WithDebugger<gdb_name>;
using Lldb = WithDebugger<lldb_name>;

// The command line that starts a debugger with none of the user's own settings. `rest` ends with the guest's words.
Words gdb_words(const Words& commands, const Words& rest);
Words lldb_words(const Words& commands, const Words& rest);
// Runs that in batch mode, and gives all that was printed.
std::string in_batch(Words words, Setting setting = {});

// Whether the pieces are all in the text, in this order.
testing::AssertionResult has_in_order(const std::string& text, const Words& pieces);
// What follows the first `prefix`, up to the end of its line.
std::string after(const std::string& text, const std::string& prefix);

// A command on a terminal of its own. It is killed with this object.
class Terminal {
 public:
  explicit Terminal(const Words& command);
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  void type(const std::string& keys) const;
  // Waits for the text, and gives what has been shown since the last call, up to it. Throws if it does not come.
  std::string await(const std::string& text);
  // Gives -1 for a death by signal. The keys are typed again and again meanwhile.
  int await_exit(const std::string& keys = "");

 private:
  bool read_more();

  int pid_ = 0;
  int screen_ = -1;
  std::string unseen_;
};

}  // namespace rex64::test
