// The files for other tools.
#include <sstream>

#include "tests/count/counting.hpp"

namespace rex64::test {
namespace {

// The first number on callgrind_annotate's line for each function.
std::map<std::string, std::uint64_t> annotate(const std::string& profile, const std::string& option) {
  const ScratchFolder folder;
  const Outcome outcome =
      run({"callgrind_annotate", "--threshold=100", "--auto=no", "--show=Ir", option, folder.write("profile", profile)},
          {.folder = folder.path()});
  EXPECT_EQ(outcome.errors, "");
  std::map<std::string, std::uint64_t> counts;
  std::istringstream lines(outcome.output);
  for (std::string line; std::getline(lines, line);) {
    std::erase(line, ',');
    std::uint64_t number = 0;
    if (!(std::istringstream(line) >> number)) continue;
    line = line.substr(0, line.rfind(" ["));
    counts[line.ends_with("PROGRAM TOTALS") ? "total" : line.substr(line.rfind(':') + 1)] += number;
  }
  return counts;
}

TEST(Callgrind, GivesTheRealAnnotatorTheReportsCounts) {
  if (run({"sh", "-c", "command -v callgrind_annotate"}).status != 0) GTEST_SKIP() << "Valgrind is not installed";
  const Json report = report_of({"--cache", guest("busy")});
  const std::string profile = written("--callgrind", {"--cache", guest("busy")});
  auto own = annotate(profile, "--inclusive=no");
  auto inclusive = annotate(profile, "--inclusive=yes");
  EXPECT_EQ(own["total"], report["instructions"]);
  EXPECT_EQ(inclusive["total"], report["instructions"]);
  for (const Json& function : report["functions"]) {
    const std::string name = function["name"];
    own[name] -= function["self"]["instructions"].get<std::uint64_t>();
    if (name == "main" || name == "work" || name == "compare") {
      EXPECT_EQ(inclusive[name], function["inclusive"]["instructions"]) << name;
    }
  }
  for (const auto& [name, rest] : own) EXPECT_TRUE(rest == 0 || name == "total") << name;
}

TEST(Folded, HasEachStackWithItsOwnInstructions) {
  EXPECT_EQ(written("--folded", {guest("calls")}),
            "_start 11\n_start;catcher 4\n_start;catcher;middle 1\n_start;catcher;middle;thrower 2\n_start;falls 1\n"
            "_start;falls;fallen_into 1\n_start;leaf 1\n_start;outer 3\n_start;outer;leaf 2\n_start;outer;tail 2\n"
            "_start;ping 2001\n_start;ping;pong 999\n_start;recursive 11\n");
  EXPECT_EQ(written("--folded", {guest("markers")}), "_start 2\n_start;wanted 4\n");
  EXPECT_EQ(written("--folded", {guest("odd_name")}), "_start 4\n_start;<script>&: 1\n");
}

TEST(Folded, FoldsDeepRecursionAndLosesNothing) {
  std::istringstream lines(written("--folded", {guest("deep")}));
  std::uint64_t total = 0;
  for (std::string stack, own; lines >> stack >> own; total += std::stoull(own)) EXPECT_LT(stack.size(), 1000);
  EXPECT_EQ(total, 600'004);
}

TEST(FlameGraph, HasABoxForEachStackAndShowsNamesAsText) {
  const std::string graph = written("--flame-graph", {guest("odd_name")});
  EXPECT_NE(graph.find(R"(width="20.000000%" height="18"><title>&#60;script&#62;&#38;;: 1 instructions)"),
            std::string::npos);
  EXPECT_EQ(graph.find("<script>"), graph.rfind("<script>"));
}

TEST(Perfetto, HasStrictlyNestedCalls) {
  for (const std::string how : {"thread", "fork", "throw", "signal"}) {
    const Json trace = Json::parse(written("--perfetto", {guest("control"), how}));
    std::map<int, std::vector<std::uint64_t>> ends;  // Of each thread's open calls.
    for (const Json& event : trace["traceEvents"]) {
      if (event["ph"] != "X") continue;
      auto& open = ends[event["tid"]];
      const std::uint64_t start = event["ts"];
      const std::uint64_t end = start + event["dur"].get<std::uint64_t>();
      while (!open.empty() && open.back() <= start) open.pop_back();
      ASSERT_TRUE(open.empty() || end <= open.back()) << event;
      open.push_back(end);
    }
    EXPECT_EQ(ends.size(), how == "thread" || how == "fork" ? 2 : 1);
  }
}

TEST(Perfetto, KeepsTheLongestCallsOfALongRun) {
  const std::string trace = written("--perfetto", {guest("control"), "loop"});
  EXPECT_LT(trace.size(), 1'000'000);
  EXPECT_NE(trace.find(R"("name":"main")"), std::string::npos);
}

TEST(Dashboards, GetTheirOwnShapes) {
  const Words command{"--total-only", "--name", "a \"b\"", guest("calls")};
  EXPECT_EQ(Json::parse(written("--bencher", command)),
            Json::parse(R"({"a \"b\"": {"instructions": {"value": 3039}, "syscalls": {"value": 1}}})"));
  EXPECT_EQ(Json::parse(written("--github-benchmark", command)),
            Json::parse(R"([{"name": "a \"b\"", "unit": "instructions", "value": 3039}])"));
}

}  // namespace
}  // namespace rex64::test
