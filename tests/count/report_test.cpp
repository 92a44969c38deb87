// Reports open for ever. Never change version-1.json: a new version gets a sample of its own.
#include "report.hpp"

#include <gtest/gtest.h>

#include <random>

#include "rex64/stop.hpp"
#include "tests/support/command.hpp"

namespace rex64::count {
namespace {

std::string sample() { return test::read_file(REX64_SAMPLE); }

std::string replaced(std::string text, const std::string& old_piece, const std::string& new_piece) {
  return text.replace(text.find(old_piece), old_piece.size(), new_piece);
}

std::string complaint(const std::string& text) {
  try {
    parse_report(text);
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(Report, OfVersion1Opens) {
  const Report report = parse_report(sample());
  EXPECT_EQ(report.name, "sum");
  EXPECT_EQ(report.settings.at("cpu"), "x86-64-v3");
  EXPECT_EQ(report.events.size(), first_modelled);
  EXPECT_EQ(report.totals, (Figures{37, 11, 1, 12, 1}));
  EXPECT_EQ(report.processes.at(0).threads.at(0).counts, report.totals);
  EXPECT_EQ(report.functions.at(1), (Report::Function{"_start", "sum", "sum.S", 4, 1, {5, 0, 1, 1, 1}, report.totals}));
  EXPECT_EQ(report.lines.at(1).counts[instructions], 32);
  EXPECT_EQ(parse_report(to_json(report)), report);
}

TEST(Report, MayHaveAByteOrderMarkAndFieldsFromTheFuture) {
  const std::string text = replaced(sample(), "\"totals\": {", "\"new\": [],\r\n\"totals\": {\"newer\": 1,");
  EXPECT_EQ(parse_report("\xef\xbb\xbf" + text), parse_report(sample()));
}

TEST(Report, ThatIsDamagedNamesTheCause) {
  EXPECT_EQ(complaint(""), "the file is empty");
  EXPECT_EQ(complaint(sample().substr(0, 300)), "the file is cut short");
  EXPECT_EQ(complaint("[1]"), "the file is not a report of rex64 count");
  EXPECT_EQ(complaint(std::string(100'000, '[') + std::string(100'000, ']')), complaint("[1]"));
  EXPECT_EQ(complaint(replaced(sample(), "\"calls\":1", "\"calls\":-1")), ".functions[0].calls is not a count");
  EXPECT_EQ(complaint(replaced(sample(), "\"version\": 1", "\"version\": 2")),
            "the report is of version 2, and this rex64 reads up to version 1");
}

TEST(Report, OpensOrIsRefusedWhateverItsBytes) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  const std::string whole = sample();
  const std::string letters = "{}[]\",:-.e09 \\\xff";
  int refused = 0;
  for (int i = 0; i < 3000; ++i) {
    std::string text = whole;
    text.replace(random() % text.size(), random() % 4, 1, letters[random() % letters.size()]);
    refused += !complaint(text).empty();
  }
  EXPECT_GT(refused, 2000);
}

}  // namespace
}  // namespace rex64::count
