// rex64 count, as a user runs it. The exact counts follow from reading the assembly in guests/.
#include <filesystem>

#include "tests/count/counting.hpp"

namespace rex64::test {
namespace {

using Numbers = std::vector<std::uint64_t>;
using Table = std::map<std::string, Numbers>;

Numbers numbers(const Json& counts, const Words& events) {
  Numbers all;
  for (const std::string& event : events) all.push_back(counts.at(event));
  return all;
}

Table own_counts(const Json& report, const Words& events) {
  Table table;
  for (const Json& function : report["functions"]) table[function["name"]] = numbers(function["self"], events);
  return table;
}

// Calls, and instructions of its own and inclusive.
Table calls_in(const Json& report) {
  Table table;
  for (const Json& item : report["functions"])
    table[item["name"]] = {item["calls"], item["self"]["instructions"], item["inclusive"]["instructions"]};
  return table;
}

std::uint64_t sum(const Json& items, const std::string& field, const std::string& event) {
  std::uint64_t total = 0;
  for (const Json& item : items) total += item[field][event].get<std::uint64_t>();
  return total;
}

bool has(const std::string& text, const std::string& piece) { return text.find(piece) != std::string::npos; }

TEST(Counts, AreExactForEachKindOfInstruction) {
  const Words events{"instructions", "loads", "stores", "branches", "syscalls", "string_elements"};
  const Json report = report_of({guest("events")});
  EXPECT_EQ(own_counts(report, events), (Table{{"_start", {8, 0, 5, 5, 1, 0}},
                                               {"loop", {300'002, 1, 0, 100'001, 0, 0}},
                                               {"memory", {10, 6, 3, 1, 0, 0}},
                                               {"strings", {11, 103, 101, 1, 0, 101}},
                                               {"vectors", {5, 5, 0, 1, 0, 0}},
                                               {"long_string", {5, 100'001, 0, 1, 0, 100'000}}}));
  EXPECT_EQ(report["instructions"], 300'041);
  for (const std::string& event : events) EXPECT_EQ(sum(report["lines"], "counts", event), report["totals"][event]);
}

TEST(Counts, AreExactForEachLine) {
  const Json report = report_of({guest("events")});
  std::map<int, std::uint64_t> lines;
  for (const Json& line : report["lines"]) {
    if (line["file"].get<std::string>().ends_with("/events.S")) lines[line["line"]] = line["counts"]["instructions"];
  }
  EXPECT_EQ(lines[13], 1);
  for (const int line : {15, 16, 17}) EXPECT_EQ(lines[line], 100'000);
}

TEST(Counts, FollowTailCallsRecursionAndLongJumps) {
  EXPECT_EQ(calls_in(report_of({guest("calls")})), (Table{{"_start", {1, 11, 3039}},
                                                          {"leaf", {3, 3, 3}},
                                                          {"outer", {1, 3, 7}},
                                                          {"tail", {1, 2, 2}},
                                                          {"recursive", {3, 11, 11}},
                                                          {"ping", {1000, 2001, 3000}},
                                                          {"pong", {999, 999, 999}},
                                                          {"catcher", {1, 4, 7}},
                                                          {"middle", {1, 1, 3}},
                                                          {"thrower", {1, 2, 2}},
                                                          {"falls", {1, 1, 2}},
                                                          {"fallen_into", {1, 1, 1}}}));
}

TEST(Counts, FollowAStackThatMoves) {
  EXPECT_EQ(calls_in(report_of({guest("moved")})),
            (Table{{"_start", {1, 5, 13}}, {"outer", {1, 2, 8}}, {"inner", {1, 6, 6}}}));
}

TEST(Counts, NameAStrippedProgramsFunctionsByTheirAddresses) {
  const Json report = report_of({guest("stripped")});
  EXPECT_EQ(report["instructions"], 3039);
  EXPECT_TRUE(report["functions"][0]["name"].get<std::string>().starts_with("stripped+0x"));
  EXPECT_EQ(report["functions"][0]["self"]["instructions"], 3000);
  EXPECT_EQ(report_of({"--function", report["functions"][0]["name"], guest("stripped")})["instructions"], 3000);
}

TEST(Counts, AreExactAtFaultsSignalsForksAndChangedCode) {
  const Json report = report_of({guest("interrupted")});
  EXPECT_EQ(calls_in(report), (Table{{"_start", {1, 12, 38}},
                                     {"faults", {1, 4, 8}},
                                     {"handler", {1, 2, 2}},
                                     {"restorer", {0, 2, 2}},
                                     {"rewrites", {1, 10, 10}},
                                     {"forks", {1, 8, 8}}}));
  ASSERT_EQ(report["processes"].size(), 2);
  EXPECT_EQ(report["processes"][0]["counts"]["instructions"], 35);
  EXPECT_EQ(report["processes"][1]["threads"][0]["counts"]["instructions"], 3);
}

TEST(Counts, AreExactAtALimit) {
  for (const int limit : {1, 2, 70, 12'345}) {
    const Json report = report_of({"--max-instructions", std::to_string(limit), guest("events")});
    EXPECT_EQ(report["instructions"], limit);
    EXPECT_EQ(sum(report["functions"], "self", "instructions"), limit);
    EXPECT_EQ(report["status"], 125);
  }
}

TEST(Counts, AddUpHoweverFunctionsAreLeft) {
  for (const std::string how : {"tail", "longjmp", "signal", "fork", "thread", "throw"}) {
    SCOPED_TRACE(how);
    const Json report = report_of({"--cache", guest("control"), how});
    const Json alone = report_of({"--total-only", guest("control"), how});
    EXPECT_EQ(numbers(alone["totals"], {"instructions", "syscalls"}),
              numbers(report["totals"], {"instructions", "syscalls"}));
    for (const auto& [event, total] : report["totals"].items()) {
      EXPECT_EQ(sum(report["functions"], "self", event), total);
      EXPECT_EQ(sum(report["processes"], "counts", event), total);
    }
    for (const auto& [name, counts] : calls_in(report)) EXPECT_LE(counts[1], counts[2]) << name;
    EXPECT_EQ(calls_in(report)["twice"][0], how == "tail" || how == "fork" || how == "thread" ? 2 : 1);
    EXPECT_EQ(report["processes"][0]["threads"].size(), how == "thread" ? 2 : 1);
  }
}

TEST(Function, CountsOnlyInsideIt) {
  EXPECT_EQ(calls_in(report_of({"--function", "outer", guest("calls")})),
            (Table{{"_start", {0, 0, 7}}, {"outer", {1, 3, 7}}, {"leaf", {2, 2, 2}}, {"tail", {1, 2, 2}}}));
  const Json report = report_of({"--function", "recursive", "--function", "thrower", guest("calls")});
  EXPECT_EQ(report["instructions"], 13);
  EXPECT_EQ(sum(report["lines"], "counts", "instructions"), 13);
}

TEST(Function, ThatIsUnknownIsRefusedWithASuggestion) {
  const Outcome outcome = count({"--function", "recursve", guest("calls")});
  EXPECT_EQ(outcome.status, 125);
  EXPECT_TRUE(has(outcome.errors, "did you mean recursive?")) << outcome.errors;
}

TEST(Markers, CountOnlyWhatLiesBetweenThem) {
  const Json report = report_of({guest("markers")});
  EXPECT_EQ(calls_in(report), (Table{{"_start", {0, 2, 6}}, {"wanted", {2, 4, 4}}}));
  EXPECT_EQ(sum(report["lines"], "counts", "instructions"), 6);
  EXPECT_EQ(report["settings"]["markers"], "on");
}

TEST(Markers, OfTheHeaderWorkAndDoNothingOnARealProcessor) {
  const std::uint64_t inside = report_of({"--function", "work", guest("busy"), "marked"})["instructions"];
  const Table calls = calls_in(report_of({guest("busy"), "marked"}));
  EXPECT_EQ(calls.at("work")[2], inside);
  EXPECT_LT(calls.at("main")[2], inside + 5);
  if (host_runs_guests) {
    EXPECT_EQ(run({guest("busy"), "marked"}).output, "0.000\n");
  }
}

TEST(Model, CountsMisses) {
  const Words misses{"l1i_misses", "l1d_misses", "ll_misses", "branch_misses"};
  // The walk also pushes the return address out. Without history, a loop's first and last jumps are mispredicted.
  const Json report = report_of({"--predictor", "1K,0", guest("misses")});
  EXPECT_EQ(own_counts(report, misses),
            (Table{{"_start", {1, 1, 2, 0}}, {"first", {1, 1025, 1025, 2}}, {"second", {1, 1025, 1, 2}}}));
  EXPECT_EQ(report["totals"]["cycles"], 8203 + 10 * (3 + 2051) + 100 * 1028 + 15 * 4);
  EXPECT_EQ(own_counts(report_of({"--l1d", "128K,4", guest("misses")}), {"l1d_misses"})["second"], Numbers{0});
  EXPECT_EQ(own_counts(report_of({"--line-size", "128", guest("misses")}), {"l1d_misses"})["second"], Numbers{513});
}

TEST(Model, ThatCannotBeBuiltIsRefused) {
  const std::map<Words, std::string> refusals{{{"--l1d", "48K,8"}, "power of two"},
                                              {{"--l1d", "32K"}, "'32K' is not SIZE,WAYS"},
                                              {{"--ll", "8M,0"}, "ways"},
                                              {{"--ll", "8T,1"}, "is not SIZE,WAYS"},
                                              {{"--line-size", "0"}, "cache line"},
                                              {{"--predictor", "16,5"}, "history"},
                                              {{"--cache", "--total-only"}, "--total-only"}};
  for (const auto& [options, cause] : refusals) {
    const Outcome outcome = count({options[0], options[1], guest("calls")});
    EXPECT_EQ(outcome.status, 125);
    EXPECT_TRUE(has(outcome.errors, cause)) << outcome.errors;
  }
}

TEST(Ending, IsPassedOnAndMarksTheReport) {
  const Outcome outcome = count({"-o", "-", guest("interrupted")});
  EXPECT_EQ(outcome.status, 7);
  EXPECT_TRUE(has(outcome.errors, "FAILED: exited with status 7")) << outcome.errors;
  EXPECT_EQ(Json::parse(outcome.output)["failed"], true);
}

TEST(Summary, LeavesTheGuestsOutputAlone) {
  const Outcome outcome = count({guest("busy")});
  EXPECT_EQ(outcome.output, "0.000\n");
  for (const std::string piece : {"  instructions\n", "  function\n", "busy.c:"})
    EXPECT_TRUE(has(outcome.errors, piece)) << outcome.errors;
  EXPECT_FALSE(has(outcome.errors, "\033"));
  EXPECT_EQ(count({"--quiet", guest("busy")}).errors, "");
}

TEST(Files, AreLeftAloneWhenThereIsNothingToWrite) {
  const ScratchFolder folder;
  const std::string path = folder.write("report.json", "old");
  EXPECT_EQ(count({"-o", path, folder.path() + "/missing"}).status, 127);
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(count({"-o", path, guest("calls")}).status, 0);
  EXPECT_EQ(Json::parse(read_file(path))["instructions"], 3039);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, ThatCannotBeWrittenAreRefusedBeforeTheRun) {
  const ScratchFolder folder;
  for (const std::string& path : {folder.path(), folder.path() + "/missing/report.json"}) {
    const Outcome outcome = count({"-o", path, guest("busy")});
    EXPECT_EQ(outcome.status, 125);
    EXPECT_EQ(outcome.output, "");
    EXPECT_TRUE(has(outcome.errors, "cannot write to")) << outcome.errors;
  }
}

}  // namespace
}  // namespace rex64::test
