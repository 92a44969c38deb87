// --deterministic: runs that differ in everything but the program and its input must print and count the same.
#include <gtest/gtest.h>

#include "tests/support/command.hpp"

namespace rex64::test {
namespace {

class Determinism : public testing::Test {
 protected:
  // In the script, `steady` runs a guest and then prints its instruction count. Errors come with the output.
  std::string shell(const std::string& script) const {
    const std::string start = R"sh(exec 2>&1; rex64=$1 senses=$2/senses terminal=$3/terminal.py top=$PWD
      steady() { "$rex64" --deterministic --status-file "$top/status" "$@"; grep -o '"instructions":[0-9]*' "$top/status"; }
    )sh";
    const Outcome outcome =
        run({"sh", "-c", start + script, "sh", rex64_path(), REX64_GUESTS, REX64_SOURCES}, {.folder = folder_.path()});
    EXPECT_FALSE(outcome.timed_out);
    return outcome.output;
  }

  ScratchFolder folder_;
};

// These run the host's own programs as guests.
class RealPrograms : public Determinism {
 protected:
  void SetUp() override {
    if (!host_runs_guests) GTEST_SKIP();
  }

  // Runs it in two fresh folders, and returns the output that they share, without the count.
  std::string twice(const std::string& script) const {
    const std::string first = shell("mkdir a && cd a\n" + script);
    EXPECT_EQ(first, shell("mkdir -p much/longer/name && cd much/longer/name && export EXTRA=1\n" + script));
    return first.substr(0, first.find("\"instructions\""));
  }
};

TEST_F(Determinism, TheCallersStateMakesNoDifference) {
  const std::string plain = shell("steady $senses identity randomness schedule");
  EXPECT_NE(plain.find("ids 1000 999"), std::string::npos) << plain;
  EXPECT_EQ(plain, shell(R"(mkdir -p a/much/longer/folder bin && cp $senses bin && cd a/much/longer/folder
    export LARGE=$(seq 1000) LANG=de_DE.UTF-8; umask 077; ulimit -n 200; trap '' INT
    steady ../../../../bin/senses identity randomness schedule 3</dev/null)"));
  EXPECT_EQ(plain, shell("PATH=$PATH:$top/bin; steady senses identity randomness schedule"));
}

TEST_F(Determinism, TheSeedChoosesAllRandomness) {
  const auto words = [&](const std::string& options) { return shell("$rex64 " + options + " $senses randomness"); };
  EXPECT_EQ(words("--deterministic"), words("--seed 0"));
  EXPECT_EQ(words("--seed 5489").substr(0, 17), "c96d191cf6f6aea6\n");  // The first output of mt19937_64.
  EXPECT_EQ(shell("($rex64 --seed 1 $senses randomness; $rex64 --seed 2 $senses randomness) | sort | uniq -d"), "");
  EXPECT_NE(words("--seed -1").find("'-1' is not a 64-bit number"), std::string::npos);
}

TEST_F(Determinism, TheEnvironmentHoldsOnlyWhatIsGiven) {
  EXPECT_EQ(shell("X=1 Y=2 $rex64 --env Z=a=b --env X --env A=old --env A= $senses identity | grep '^[A-Z]*='"),
            "A=\nX=1\nZ=a=b\n");
  EXPECT_NE(shell("$rex64 --env UNSET_NAME $senses").find("UNSET_NAME is not set"), std::string::npos);
}

TEST_F(Determinism, TheTimestampCounterCountsInstructions) {
  EXPECT_EQ(shell("$rex64 --deterministic $senses timestamps"), "7\n2005\n2000005\n");
}

TEST_F(Determinism, TracingMakesNoDifference) {
  EXPECT_EQ(shell("$rex64 --deterministic $senses schedule timestamps"),
            shell("$rex64 trace --deterministic --show syscalls,pages -o trace $senses schedule timestamps"));
}

TEST_F(Determinism, TheEngineMakesNoDifference) {
  EXPECT_EQ(shell("steady --engine interpreter $senses schedule timestamps"),
            shell("steady --engine native $senses schedule timestamps"));
}

TEST_F(Determinism, WaitingTakesNoRealTime) {
  EXPECT_EQ(shell("$rex64 --deterministic --timeout 100 $senses sleeps"), "1\n2\n3\n");
}

TEST_F(Determinism, FilesLookTheSameHoweverTheyWereMade) {
  const std::string first =
      shell("mkdir one && cd one && for n in a b c d e; do echo $n >$n; done; steady $senses files");
  EXPECT_LT(first.find(" a: "), first.find(" b: ")) << first;
  EXPECT_EQ(first, shell(R"(mkdir -p deep/two && cd deep/two && for n in d b e c a; do echo $n >$n; done
    touch -t 200102030405 b; steady $senses files)"));
}

TEST_F(Determinism, InputIsTheSameFromAFileOrASlowPipe) {
  const std::string from_file = shell("printf 'one\\ntwo\\nthree\\n' >input; steady $senses streams <input");
  EXPECT_NE(from_file.find("read 10 "), std::string::npos) << from_file;
  EXPECT_EQ(from_file,
            shell("(echo one; sleep 0.3; printf tw; sleep 0.3; printf 'o\\nthree\\n') | steady $senses streams"));
  EXPECT_EQ(from_file, shell("steady $senses streams <input >>output 2>&1; cat output"));
}

TEST_F(Determinism, TransfersAreNeverCutShort) {
  EXPECT_EQ(shell(R"(seq 100000 >input
    cat input | $rex64 --deterministic $senses transfer | (sleep 0.3; cmp - input))"),
            "588895 588895\n");
}

TEST_F(RealPrograms, ATerminalLooksLikeAnyOtherStream) {
  EXPECT_EQ(shell("printf 'one\\ntwo\\nthree\\n' | $rex64 --deterministic $senses streams"),
            shell("python3 $terminal '' one two three -- $rex64 --deterministic $senses streams"));
}

TEST_F(RealPrograms, APromptOnATerminalIsAnswered) {
  EXPECT_EQ(shell("python3 $terminal 'name? ' Ada Alan -- $rex64 --deterministic $senses prompt"),
            "name? hello Ada\nname? hello Alan\nname? ");
}

TEST_F(RealPrograms, TheTimeLimitIsRealTime) {
  const std::string stopped = "rex64: stopped at the time limit (timeout) of 0.2 s\n";
  EXPECT_EQ(shell("$rex64 --deterministic --timeout 0.2 sh -c 'while sleep 1000; do :; done'"), stopped);
  EXPECT_EQ(shell("mkfifo silent; $rex64 --deterministic --timeout 0.2 cat 0<>silent"), stopped);
}

TEST_F(RealPrograms, ASignalReachesAGuestThatWaitsForInput) {
  EXPECT_EQ(shell("mkfifo silent; timeout -k 20 --preserve-status 0.3 $rex64 --deterministic cat 0<>silent; echo $?"),
            "143\n");
}

TEST_F(RealPrograms, DescriptorsThatTheCommandNamesStayOpen) {
  EXPECT_EQ(shell("echo text >input; $rex64 --deterministic cat /dev/fd/7 7<input"), "text\n");
}

TEST_F(RealPrograms, ShortenedPathsLeadUpwards) {
  EXPECT_EQ(shell(R"sh(mkdir -p a/b && echo text >input && cd a/b
    $rex64 --deterministic sh -c 'cat $(realpath ../../input); cd ..; cat ../input')sh"),
            "text\ntext\n");
}

TEST_F(RealPrograms, NothingVirtualIsLeftOnTheHost) {
  EXPECT_EQ(shell(R"(umask 077; echo text >old
    $rex64 --deterministic sh -c 'cp -p old copy; echo >made; ln -s $PWD/old link; stat -c %a made'
    stat -c %a made; cat link; touch now; find . -type f -newer now)"),
            "644\n600\ntext\n");
}

TEST_F(RealPrograms, MakeSeesWhatChangesDuringTheRun) {
  EXPECT_EQ(twice(R"(printf 'out: in\n\tcp in out\n' >Makefile; echo >in
    steady --env PATH=/usr/bin:/bin sh -c 'make; make; touch in; make')"),
            "cp in out\nmake: 'out' is up to date.\ncp in out\n");
  EXPECT_EQ(shell("cd a; touch -t 200102030405 out; $rex64 --keep-file-times --env PATH make"), "cp in out\n");
}

TEST_F(RealPrograms, GitWorksBelowTheTopOfACheckout) {
  EXPECT_EQ(twice(R"(git init -q . && mkdir sub && cd sub && echo text >file
    steady sh -c 'git add . && git -c user.name=A -c user.email=a@example.org commit -qm first &&
      git log --format=%ai --name-only')"),
            "2033-05-18 03:33:20 +0000\n\nsub/file\n");
}

TEST_F(RealPrograms, PythonHasTheSameHashesAndSeesEdits) {
  EXPECT_NE(twice(R"(steady /usr/bin/python3 -SBc 'import os, time; time.sleep(999); print(hash("a"), os.getcwd())')")
                .find(" /w.3/w.2/w.1/w.0\n"),
            std::string::npos);
  EXPECT_EQ(shell(R"sh(for n in 1 2; do
      echo "print($n)" >module.py; touch -t 20010203040$n module.py; $rex64 --deterministic /usr/bin/python3 -Sc 'import module'
    done)sh"),
            "1\n2\n");
}

}  // namespace
}  // namespace rex64::test
