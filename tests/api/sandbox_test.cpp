// Machines in a sandbox.
#include <gmock/gmock.h>

#include "rex64/machine.hpp"
#include "tests/support/command.hpp"

namespace rex64 {
namespace {

using Kind = Sandbox::File::Kind;
using testing::HasSubstr;

class InSandbox : public testing::Test {
 protected:
  Machine start_shell(const test::Words& arguments, Sandbox sandbox = {}) {
    sandbox.files.push_back({"/bin/busybox", test::read_file(REX64_BUSYBOX), Kind::program});
    sandbox.files.push_back({"/bin/sh", "busybox", Kind::link});
    sandbox.working_folder = "/work";
    sandbox.on_output = [this](std::string_view bytes) { screen += bytes; };
    Machine machine({.sandbox = std::move(sandbox)});
    test::Words command{"sh"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    machine.load(command, {});
    return machine;
  }

  std::string output_of(const std::string& script, Sandbox sandbox = {}) {
    screen.clear();
    start_shell({"-c", script}, std::move(sandbox)).run();
    std::erase(screen, '\r');
    return screen;
  }

  std::string screen;
};

TEST_F(InSandbox, FilesBehaveAsOnLinux) {
  if (!test::host_runs_guests) GTEST_SKIP();
  const std::string script = R"(exec 2>&1
    mkdir -p a/b c; echo one >a/f; echo two >>a/f; ln a/f hard; ln -s a/b soft; cat hard; stat -c '%h %s' hard
    (cd soft; cat ../f); mv a a/b/inside; rmdir a; rm c; mkdir c; mv c a; ls -1 a; mv -T a/c a/b; ls -1 a; mv -T a/b hard
    exec 3<hard; rm hard a/f; cat <&3; cat hard; ln -s loop loop; cat loop; ln a dir; readlink soft
    echo 0123456789 >g; truncate -s 4 g; echo x | dd of=g bs=1 seek=6 status=none; od -c g; cat g/x; cat a
    chmod 640 g; touch -d '2001-02-03 04:05:06' g; stat -c '%a %Y' g
    mkdir gone; cd gone; rmdir ../gone; touch new)";
  const test::ScratchFolder folder;
  EXPECT_EQ(output_of(script), test::run({"/bin/sh", "-c", "exec " REX64_BUSYBOX " sh -c \"$0\" sh", script},
                                         {.folder = folder.path(), .environment = test::Words{"TZ=UTC"}})
                                   .output);
}

TEST_F(InSandbox, TheGuestSeesNothingOfTheHost) {
  EXPECT_EQ(output_of("ls /; ls /..; cat /etc/passwd; id -u; date -u +%Y; tty"),
            "bin   dev   proc  tmp   work\nbin   dev   proc  tmp   work\n"
            "cat: can't open '/etc/passwd': No such file or directory\n1000\n2033\n/dev/console\n");
  EXPECT_EQ(output_of("sleep 86400; date -u +%d"), "19\n");
  const std::string randomness = "head -c 16 /dev/urandom | md5sum";
  EXPECT_EQ(output_of(randomness), output_of(randomness));
}

TEST_F(InSandbox, PermissionsHold) {
  EXPECT_EQ(output_of("mkdir d; touch d/f; chmod 200 d/f; cat d/f; chmod 500 d; rm d/f; chmod 0 d; stat d/f"),
            "cat: can't open 'd/f': Permission denied\nrm: can't remove 'd/f': Permission denied\n"
            "stat: can't stat 'd/f': Permission denied\n");
}

TEST_F(InSandbox, AFullVolumeRefusesAndRecovers) {
  const std::string output =
      output_of("cat /dev/zero >a; truncate -s 9000000000000 a; rm a; head -c 500000 /dev/zero >b; wc -c <b",
                {.capacity = test::read_file(REX64_BUSYBOX).size() + 1'000'000});
  EXPECT_THAT(output, HasSubstr("No space left on device"));
  EXPECT_THAT(output, testing::EndsWith("\n500000\n"));
  EXPECT_THROW(output_of("true", {.capacity = 10}), Error);
}

TEST_F(InSandbox, InputIsAFileOrTheKeyboard) {
  EXPECT_EQ(output_of("wc -l", {.input = "a\nb\n"}), "2\n");

  Machine machine = start_shell({"-c", "stty -echo; stty size; wc -c"});
  machine.resize_terminal(30, 100);
  EXPECT_THROW(machine.run(), Error);
  EXPECT_THAT(screen, HasSubstr("30 100"));
  for (int line = 0; line < 10'000; ++line) machine.type("123456789\r");
  machine.type("\4");
  EXPECT_EQ(machine.run().status, 0);
  EXPECT_THAT(screen, testing::EndsWith("100000\r\n"));
  EXPECT_THROW(Machine().type("x"), Error);
}

TEST(Machine, CanBeLookedAtWhenItsMemoryHasRunOut) {
  const std::string busybox = test::read_file(REX64_BUSYBOX);
  Machine machine({.sandbox = Sandbox{.files = {{"/awk", busybox, Kind::program}}}, .max_memory = 4 << 20});
  machine.load({"/awk", "BEGIN { for (;;) seen[n++] }"}, {});
  ASSERT_EQ(machine.run().reason, Stop::Reason::limit);
  const Mapping code = machine.mapping_at(machine.registers().rip).value_or(Mapping{});
  std::string bytes(code.end - code.start, '\0');
  machine.read_memory(code.start, std::as_writable_bytes(std::span(bytes)));
  EXPECT_TRUE(bytes == busybox.substr(code.offset, bytes.size()));
  EXPECT_EQ(machine.modules().at(0).file->contents().size(), busybox.size());
}

TEST_F(InSandbox, ControlCReachesTheForegroundJobPastUnreadKeys) {
  Machine machine = start_shell({});
  machine.type("while :; do :; done | sleep 1000\r");
  EXPECT_EQ(machine.run_for(3'000'000).reason, Stop::Reason::paused);
  machine.type(std::string(100'000, '\r'));
  machine.type("\3");
  machine.run_for(3'000'000);
  machine.type("exit $?\r");
  EXPECT_EQ(machine.run().status, 130);
}

}  // namespace
}  // namespace rex64
