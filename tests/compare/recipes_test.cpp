// Runs the scripts of docs/regressions.md as they stand there.
#include <gtest/gtest.h>

#include "tests/support/command.hpp"

namespace rex64::test {
namespace {

// The code block that holds these words.
std::string block_with(const std::string& words) {
  const std::string manual = read_file(REX64_MANUAL);
  const std::size_t inside = manual.find(words);
  const std::size_t start = manual.find('\n', manual.rfind("```", inside)) + 1;
  return manual.substr(start, manual.find("```", inside) - start);
}

class Recipes : public testing::Test {
 protected:
  void SetUp() override {
    if (!host_runs_guests) GTEST_SKIP() << "They need GNU's tools.";
    folder_.write("bin/rex64", "#!/bin/sh\nexec '" + rex64_path() + "' \"$@\"\n", true);
  }

  std::string shell(const std::string& script) const {
    const std::string start = "exec 2>&1; export PATH=$PWD/bin:$PATH HOME=$PWD; guests=$1\n";
    return run({"sh", "-c", start + script, "sh", REX64_GUESTS}, {.folder = folder_.path()}).output;
  }

  ScratchFolder folder_;
};

TEST_F(Recipes, TheScriptForCiFindsARegression) {
  folder_.write("counts.sh", block_with("# ci/counts.sh"), true);
  EXPECT_EQ(shell(R"(for size in small large; do
      mkdir -p $size/bench; echo >$size/bench/one.txt; echo >$size/bench/two.txt
      printf 'sorter:\n\t@cp %s $@\n' "$guests/$size" >$size/Makefile
      ./counts.sh $size reports/$size >/dev/null
    done
    rex64 compare reports/small reports/large --max-increase 1% --markdown | head -n 1)"),
            "**Regression in instructions, with a limit of +1%: 2 regressed**\n");
}

TEST_F(Recipes, ParallelAndAnArrayGiveTheSameGrades) {
  folder_.write("grade.sh", block_with("# grade.sh"), true);
  folder_.write("array.sh", block_with("#SBATCH"), true);
  shell(R"(mkdir submissions; echo >input.txt; echo junk >submissions/junk; cp "$guests/small" 'submissions/a b'
    cp "$guests/large" submissions/c)");
  const std::string table = block_with("jq -r") + "cat grades.csv; rm -r results";
  const std::string grades = shell(block_with("parallel -0") + table);
  EXPECT_TRUE(grades.starts_with(R"("results/a b.status","exit",0,)")) << grades;
  EXPECT_TRUE(grades.ends_with("\"results/junk.status\",\"cannot-run\",126,\n")) << grades;
  EXPECT_EQ(grades,
            shell("for id in 0 1; do SLURM_ARRAY_TASK_COUNT=2 SLURM_ARRAY_TASK_ID=$id ./array.sh; done\n" + table));
}

}  // namespace
}  // namespace rex64::test
