// A fixture for tests that need BusyBox or Python for x86-64.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include "tests/support/command.hpp"

namespace rex64::test {

class WithSysroot : public testing::Test {
 protected:
  static std::string sysroot() { return REX64_SYSROOT; }
  static std::string busybox() { return sysroot() + "/bin/busybox"; }

  void SetUp() override {
    if (access(busybox().c_str(), F_OK) != 0) GTEST_SKIP() << "There is no " << busybox();
  }

  // In an empty folder.
  static Outcome run_shell(const std::string& script, const std::string& input = "") {
    return run_rex64({busybox(), "sh", "-c", script}, {.input = input, .folder = ScratchFolder().path()});
  }
};

}  // namespace rex64::test
