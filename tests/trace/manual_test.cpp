// The manual's examples print what it says they do. Numbers that depend on the compiler, the C library or the
// environment are not compared, and a line of "..." stands for any number of lines.
#include <gtest/gtest.h>

#include <span>
#include <sstream>

#include "tests/support/command.hpp"

namespace rex64::test {
namespace {

struct Example {
  std::string command;
  std::string output;
};

std::vector<Example> examples_in(const std::string& page) {
  std::vector<Example> examples;
  std::istringstream text(read_file(REX64_SOURCE "/" + page));
  bool is_in_block = false;
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with("```")) {
      is_in_block = line == "```console";
    } else if (is_in_block && line.starts_with("$ ")) {
      examples.push_back({line.substr(2), ""});
    } else if (is_in_block) {
      examples.back().output += line + '\n';
    }
  }
  std::erase_if(examples, [](const Example& example) { return !example.command.starts_with("rex64 trace"); });
  return examples;
}

Words masked_lines(const std::string& text) {
  const char* const masks =
      "s/(0x)?[0-9a-f]{6,}/ADDRESS/g; s/^ *[0-9]+  /STEP /; s/\\+(0x[0-9a-f]+|[0-9]+)/+N/g; s/(frame|PT\\[|PD\\[) "
      "?[0-9]+/\\1N/g;"
      "s/\"(step|pid|tid)\":[0-9]+/N/g; s|/[^ \"]*/|/|g; s/ [A-Z]F=[01]//g; s/ +/ /g; s/^ //; s/ $//";
  std::istringstream masked(run({"sed", "-E", masks}, {.input = text}).output);
  Words lines;
  for (std::string line; std::getline(masked, line);) lines.push_back(line);
  return lines;
}

bool matches(std::span<const std::string> expected, std::span<const std::string> actual) {
  if (expected.empty()) return actual.empty();
  if (expected.front() == "...")
    return matches(expected.subspan(1), actual) || (!actual.empty() && matches(expected, actual.subspan(1)));
  return !actual.empty() && expected.front() == actual.front() && matches(expected.subspan(1), actual.subspan(1));
}

void check_page(const std::string& page, const std::string& folder) {
  const std::vector<Example> examples = examples_in(page);
  ASSERT_FALSE(examples.empty());
  for (const auto& [command, output] : examples) {
    const std::string script = "rex64() { \"$0\" \"$@\"; }; export LC_ALL=C; { " + command + "; } 2>&1";
    const std::string printed = run({"sh", "-c", script, rex64_path()}, {.folder = folder}).output;
    EXPECT_TRUE(matches(masked_lines(output), masked_lines(printed))) << "$ " << command << '\n' << printed;
  }
}

TEST(Manual, Coursework) { check_page("docs/coursework.md", REX64_PROGRAMS); }

TEST(Manual, Tracing) { check_page("docs/tracing.md", REX64_PROGRAMS); }

TEST(Manual, Readme) {
  const ScratchFolder root;
  run({"sh", "-c", "mkdir -p build/release && ln -s \"$0\" build/release/programs", REX64_PROGRAMS},
      {.folder = root.path()});
  check_page("README.md", root.path());
}

}  // namespace
}  // namespace rex64::test
