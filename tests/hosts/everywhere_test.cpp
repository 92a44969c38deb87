// Real programs that have to work on every host. They come from this machine, or from `scripts/fetch sysroot`.
#include <gtest/gtest.h>

#include "tests/hosts/sysroot.hpp"

namespace rex64::test {
namespace {

using EveryHost = WithSysroot;

TEST_F(EveryHost, RunsAPipeline) {
  const Outcome outcome =
      run_shell("seq 1 5000 | gzip | gunzip | sort -rn | tail -n 3 | tr '\\n' ' '; cat", "typed\r\n");
  EXPECT_EQ(outcome.output, "3 2 1 typed\r\n") << outcome.errors;
}

TEST_F(EveryHost, KeepsFilesAsLinuxDoes) {
  const Outcome outcome = run_shell(R"(
    mkdir -p a/b && echo one > 'a/b/ĝ 名' && echo two >> 'a/b/ĝ 名' && cd a/b && mv ../../a ../../c
    echo *; exec 3< 'ĝ 名'; rm 'ĝ 名'; ls; cat <&3; cat missing; rmdir ../../c)");
  EXPECT_EQ(outcome.output, "ĝ 名\none\ntwo\n");
  EXPECT_EQ(outcome.errors,
            "cat: can't open 'missing': No such file or directory\nrmdir: '../../c': Directory not empty\n");
}

TEST_F(EveryHost, KeepsAMappedStoreWhenALimitEndsTheGuest) {
  const ScratchFolder folder;
  const std::string file = folder.write("file", "store");
  EXPECT_EQ(run_rex64({"--timeout", "2", REX64_GUESTS "/mapped_stores", file}).status, 125);
  EXPECT_EQ(read_file(file), "Store");
}

TEST_F(EveryHost, CountsAsTheNativeBuildDoes) {
  const auto stacks = [](const std::string& rex64, const Words& program) {
    const ScratchFolder folder;
    Words command{rex64, "count", "--folded", "stacks"};
    command.insert(command.end(), program.begin(), program.end());
    const Outcome outcome = run(command, {.input = "pear\napple\n", .folder = folder.path()});
    EXPECT_EQ(outcome.ending(), "status 0") << outcome.errors;
    return outcome.output + read_file(folder.path() + "/stacks");
  };
  const std::string script = "sort > a; mkdir d; seq 500 | gzip > d/b; sleep 5 & ls -l a d; zcat d/b | tail -n 1; wait";
  for (const Words& program : {Words{busybox(), "sh", "-ec", script}, Words{REX64_GUESTS "/mapped_stores"}}) {
    EXPECT_EQ(stacks(rex64_path(), program), stacks(REX64_NATIVE, program)) << program[0];
  }
}

TEST_F(EveryHost, RunsPythonFromASysroot) {
  const std::string script = R"(
import os, signal, subprocess, sys, threading, zlib
signal.signal(signal.SIGUSR1, lambda *_: print("signal"))
os.kill(os.getpid(), signal.SIGUSR1)
thread = threading.Thread(target=print, args=[zlib.crc32(b"rex64")])
thread.start()
thread.join()
print(subprocess.check_output([sys.argv[1], "echo", "child"]), 2 ** 0.5))";
  const Outcome outcome =
      run_rex64({"--sysroot", sysroot() + "/", sysroot() + "/usr/bin/python3", "-c", script, busybox()});
  EXPECT_EQ(outcome.output, "signal\n3145867179\nb'child\\n' 1.4142135623730951\n") << outcome.errors;
}

}  // namespace
}  // namespace rex64::test
