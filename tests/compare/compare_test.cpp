// rex64 compare, on reports that are written here and on real ones.
#include <gtest/gtest.h>

#include "tests/support/command.hpp"

namespace rex64::test {
namespace {

using namespace std::string_literals;

// Of a program with `main`, which takes 100 instructions, and one other function.
std::string report(std::uint64_t work, const std::string& name = "work") {
  const auto figures = [](std::uint64_t count) { return R"({"instructions":)" + std::to_string(count) + "}"; };
  const auto function = [&](const std::string& called, std::uint64_t count) {
    return R"({"name":")" + called + R"(","module":"tool","file":"","line":0,"calls":1,"self":)" + figures(count) +
           R"(,"inclusive":)" + figures(count) + "}";
  };
  return "{\n"s + R"("format":"rex64-count","version":1,"producer":"rex64 0.1.0","name":"tool","command":["./tool"],)" +
         "\n" + R"("settings":{"cpu":"x86-64-v3"},"status":0,"ending":"exited","processes":[],"lines":[],)" +
         R"("instructions":)" + std::to_string(work + 100) + R"(,"totals":)" + figures(work + 100) +
         R"(,"functions":[)" + function("main", 100) + "," + function(name, work) + "]\n}\n";
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

class Compare : public testing::Test {
 protected:
  Outcome rex64(const Words& words) const { return run_rex64(words, {.folder = folder_.path()}); }

  Outcome compare(const std::string& before, const std::string& after, Words options = {}) const {
    folder_.write("old.json", before);
    folder_.write("new.json", after);
    options.insert(options.begin(), {"compare", "old.json", "new.json"});
    return rex64(options);
  }

  static void expect_refusal(const Outcome& outcome, const std::string& cause) {
    EXPECT_EQ(outcome.status, 125);
    EXPECT_EQ(outcome.output, "");
    EXPECT_NE(outcome.errors.find(cause), std::string::npos) << outcome.errors << "lacks: " << cause;
  }

  ScratchFolder folder_;
};

TEST_F(Compare, ShowsTheFunctionsThatMoved) {
  const Outcome outcome = compare(report(9900), report(10150));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.output, R"(   old     new  change       %  benchmark
10,000  10,250    +250  +2.50%  tool (regressed)

  old     new  change       %  function of tool
9,900  10,150    +250  +2.53%  work

Regression in instructions, with a limit of +0%: 1 regressed
)");
}

TEST_F(Compare, TheLimitIsExact) {
  EXPECT_EQ(compare(report(900), report(900)).status, 0);
  EXPECT_EQ(compare(report(900), report(800)).status, 0);
  EXPECT_EQ(compare(report(900), report(901), {"--max-increase", "0"}).status, 1);
  EXPECT_EQ(compare(report(900), report(907), {"--max-increase", "0.7%"}).status, 0);
  EXPECT_EQ(compare(report(900), report(908), {"--max-increase", "0.7%"}).status, 1);
  constexpr std::uint64_t huge = 10'000'000'000'000'000'000U - 100, percent = 100'000'000'000'000'000;
  EXPECT_EQ(compare(report(huge), report(huge + percent), {"--max-increase=1%"}).status, 0);
  EXPECT_EQ(compare(report(huge), report(huge + percent + 1), {"--max-increase=1%"}).status, 1);
  for (const char* limit : {"5", "-1%", "nan%", "%"})
    expect_refusal(compare(report(1), report(1), {"--max-increase="s + limit}), "is not a percentage");
}

TEST_F(Compare, NamesStayTextInMarkdown) {
  const std::string name = R"(a|b `c` <img> @user \\|\n\u001b)";
  const Outcome outcome = compare(report(900, name), report(800, name), {"--markdown"});
  EXPECT_EQ(outcome.output, R"(**No regression in instructions, with a limit of +0%: 1 improved**

| benchmark | old | new | change | % |
|---|--:|--:|--:|--:|
| `tool` (improved) | 1,000 | 900 | -100 | -10.00% |

| function of `tool` | old | new | change | % |
|---|--:|--:|--:|--:|
| `` a\|b `c` <img> @user \x5c\|\x0a\x1b `` | 900 | 800 | -100 | -11.11% |

)");
}

TEST_F(Compare, PairsTheFilesOfFoldersByName) {
  for (const char* name : {"a/same", "a/gone", "a/deep/slower", "a/faster", "b/same", "b/fresh"})
    folder_.write(name + ".json"s, report(900));
  folder_.write("b/deep/slower.json", report(950));
  folder_.write("b/faster.json", report(100));
  folder_.write("b/notes.txt", "");
  const Outcome outcome = rex64({"compare", "a", "b/", "--top", "0"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.output, R"(  old    new  change        %  benchmark
1,000  1,050     +50   +5.00%  deep/slower (regressed)
1,000    200    -800  -80.00%  faster (improved)
       1,000                   fresh (added)
1,000                          gone (removed)

Regression in instructions, with a limit of +0%: 1 regressed, 1 improved, 1 added, 1 removed, 1 unchanged
)");
  expect_refusal(rex64({"compare", "a", "a/deep"}), "no report of the same name");
  expect_refusal(rex64({"compare", "a", "a/same.json"}), "give two files or two folders");
  expect_refusal(rex64({"compare", "a"}), "give two reports");
  expect_refusal(rex64({"compare", "a", "c"}), "c: No such file or directory");
}

TEST_F(Compare, MarkdownFitsInAComment) {
  for (int i = 0; i < 500; ++i) {
    folder_.write("a/" + std::to_string(i) + ".json", report(900, std::string(1000, 'x')));
    folder_.write("b/" + std::to_string(i) + ".json", report(950, std::string(1000, 'x')));
  }
  const Outcome outcome = rex64({"compare", "--format", "markdown", "a", "b"});
  EXPECT_TRUE(outcome.output.starts_with("**Regression in instructions, with a limit of +0%: 500 regressed**"));
  EXPECT_LT(outcome.output.size(), 65'536U);
}

TEST_F(Compare, RefusesRunsThatAreNotAlike) {
  const std::string plain = report(900);
  expect_refusal(compare(plain, replaced(plain, R"("x86-64-v3")", R"("x86-64","env.TZ":"")")),
                 "cpu was 'x86-64-v3' and is now 'x86-64'; env.TZ was not set and is now ''");
  expect_refusal(compare(plain, plain, {"--event", "cycles"}), "did not count cycles, which needs rex64 count --cache");
  const std::string failed = replaced(report(5), R"("status":0)", R"("status":3)");
  expect_refusal(compare(plain, failed), "the new run failed");
  EXPECT_EQ(compare(plain, failed, {"--allow-failed"}).status, 0);
}

TEST_F(Compare, NamesTheCauseOfDamage) {
  const std::string good = report(900);
  const std::pair<std::string, std::string> cases[] = {
      {"", "the file is empty"},
      {"\xef\xbb\xbf\r\n", "the file is empty"},
      {good.substr(0, 100), "the file is cut short"},
      {good + good, "the file is not valid JSON at byte"},
      {good + "\0\0"s, "the file is not valid JSON: byte"},
      {std::string(100'000, '['), "the file is cut short"},
      {"[]", "the file is not a report"},
      {"<<<<<<< HEAD\n" + good, "the file has an unresolved merge conflict"},
      {"PK\3\4", "the file is a ZIP archive"},
      {"version https://git-lfs.github.com/spec/v1\n", "the file is a Git LFS pointer"},
      {replaced(good, R"("version":1)", R"("version":99)"), "the report is of version 99"},
      {replaced(good, ":900", ":-900"), ".functions[1].self.instructions is not a count"},
  };
  for (const auto& [bytes, cause] : cases) expect_refusal(compare(good, bytes), "new.json: " + cause);
}

TEST_F(Compare, ReadsTextAsShellsAndEditorsSaveIt) {
  const std::string before = report(900, "é😀");
  const std::string after = replaced(report(950, "é😀"), "\n", "\r\n");
  const auto utf16 = [&after](bool is_big_endian) {
    const std::string ascii = replaced(after, "é😀", "?");
    std::u16string units(ascii.begin(), ascii.end());
    units.replace(units.find(u'?'), 1, u"é😀");
    std::string bytes;
    for (const char16_t unit : units)
      bytes += {char(unit >> (is_big_endian ? 8 : 0)), char(unit >> (is_big_endian ? 0 : 8))};
    return bytes;
  };
  const std::string expected = compare(before, report(950, "é😀")).output;
  EXPECT_NE(expected.find("+50  +5.56%  é😀\n"), std::string::npos) << expected;
  for (const std::string& bytes :
       {after, "\xef\xbb\xbf" + after, "\xff\xfe" + utf16(false), "\xfe\xff" + utf16(true), utf16(false)})
    EXPECT_EQ(compare(before, bytes).output, expected);
}

TEST_F(Compare, FindsTheFunctionThatGrewBetweenTwoBuilds) {
  const std::string small = REX64_GUESTS "/small", large = REX64_GUESTS "/large";
  ASSERT_EQ(rex64({"count", "-o", "old.json", small}).status, 0);
  ASSERT_EQ(rex64({"count", "-o", "new.json", large}).status, 0);
  const Outcome outcome = rex64({"compare", "old.json", "new.json", "--max-increase", "1%"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_NE(outcome.output.find("%  grows\n"), std::string::npos) << outcome.output;
  EXPECT_EQ(outcome.output.find("stays"), std::string::npos) << outcome.output;

  ASSERT_EQ(rex64({"count", "--seed", "7", "-o", "new.json", small}).status, 0);
  expect_refusal(rex64({"compare", "old.json", "new.json"}), "seed was '0' and is now '7'");
}

}  // namespace
}  // namespace rex64::test
