// Lays the same rows out for a terminal or as Markdown.
#include "tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats.hpp"
#include "rex64/text.hpp"

namespace rex64::compare {
namespace {

using Verdict = Benchmark::Verdict;
using count::with_commas;

// In the order of Verdict.
constexpr std::string_view verdict_names[] = {"regressed", "within limit", "improved", "added", "removed", "unchanged"};

constexpr std::size_t longest_name = 160;
// GitHub refuses a comment of more than 65,536 characters.
constexpr std::size_t longest_markdown = 60'000;
constexpr std::size_t most_markdown_rows = 50;

using Row = std::array<std::string, 5>;  // Old, new, change, percentage and subject.

std::string percentage(Change change) {
  if (change.before == 0 || change.size() == 0) return "";
  const double percent = 100 * double(change.size()) / double(change.before);
  const char sign = change.after > change.before ? '+' : '-';
  return percent < 0.01 ? fmt::format("{}{:.1g}%", sign, percent) : fmt::format("{}{:.2f}%", sign, percent);
}

Row row_of(Change change, std::string subject) {
  const char* const sign = change.after > change.before ? "+" : change.after < change.before ? "-" : "";
  return {with_commas(change.before), with_commas(change.after), sign + with_commas(change.size()), percentage(change),
          std::move(subject)};
}

// Nothing within a code span is markup, a link or a mention. Only a table's bars are found before it.
std::string code_span(std::string_view text) {
  std::string inside;
  for (const char letter : text) {
    if (letter == '|' && inside.ends_with('\\')) inside += "x5c";
    inside += letter == '|' ? "\\|" : std::string(1, letter);
  }
  std::string fence = "`";
  while (inside.find(fence) != std::string::npos) fence += '`';
  const char* const space = fence.size() > 1 || inside.empty() ? " " : "";
  return fence + space + inside + space + fence;
}

class Page {
 public:
  Page(const Settings& settings, Format format) : settings_(settings), is_markdown_(format == Format::markdown) {}

  std::string render(const std::vector<Benchmark>& benchmarks) const {
    const std::string verdict = conclusion(benchmarks);
    std::string text = totals(benchmarks);
    for (const Benchmark& benchmark : benchmarks) {
      const std::string more = details(benchmark);
      if (is_markdown_ && text.size() + more.size() > longest_markdown) {
        text += "There is no room for more functions.\n";
        break;
      }
      text += more;
    }
    return is_markdown_ ? fmt::format("**{}**\n\n{}", verdict, text) : text + verdict + '\n';
  }

 private:
  std::string name(std::string_view raw) const {
    const std::string text = printable(raw.substr(0, longest_name)) + (raw.size() > longest_name ? "..." : "");
    return is_markdown_ ? code_span(text) : text;
  }

  std::string table(std::string subject, std::vector<Row> rows) const {
    rows.insert(rows.begin(), {"old", "new", "change", "%", std::move(subject)});
    std::array<std::size_t, 4> widths{};
    for (const Row& row : rows) {
      for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
    }
    std::string text;
    for (const Row& row : rows) {
      if (is_markdown_) {
        text += fmt::format("| {} | {} | {} | {} | {} |\n", row[4], row[0], row[1], row[2], row[3]);
        if (&row == rows.data()) text += "|---|--:|--:|--:|--:|\n";
      } else {
        for (std::size_t i = 0; i < widths.size(); ++i) text += fmt::format("{:>{}}  ", row[i], widths[i]);
        text += row[4] + '\n';
      }
    }
    return text;
  }

  // Among many, those that have not changed are only counted.
  std::string totals(const std::vector<Benchmark>& benchmarks) const {
    std::vector<Row> rows;
    for (const Benchmark& benchmark : benchmarks) {
      if (benchmark.verdict == Verdict::unchanged && benchmarks.size() > 1) continue;
      const bool is_paired = benchmark.verdict != Verdict::added && benchmark.verdict != Verdict::removed;
      Row row =
          row_of(benchmark.total, fmt::format("{} ({})", name(benchmark.name), verdict_names[int(benchmark.verdict)]));
      if (!is_paired) row[benchmark.verdict == Verdict::added ? 0 : 1] = row[2] = row[3] = "";
      rows.push_back(std::move(row));
    }
    if (rows.empty()) return "";
    const std::size_t left_out = is_markdown_ ? rows.size() - std::min(rows.size(), most_markdown_rows) : 0;
    rows.resize(rows.size() - left_out);
    return table("benchmark", std::move(rows)) + (left_out ? fmt::format("\nand {} more\n\n", left_out) : "\n");
  }

  std::string details(const Benchmark& benchmark) const {
    std::vector<Row> rows;
    rows.reserve(benchmark.functions.size());
    for (const FunctionChange& function : benchmark.functions) {
      rows.push_back(
          row_of(function.self, name(function.name) + (function.module.empty() ? "" : " in " + name(function.module))));
    }
    std::string text = rows.empty() ? "" : table("function of " + name(benchmark.name), rows);
    if (!rows.empty() && benchmark.other_functions > 0)
      text += fmt::format("{}and {} more\n", is_markdown_ ? "\n" : "", benchmark.other_functions);
    if (!text.empty()) text += '\n';
    for (const std::string& note : benchmark.notes)
      text += fmt::format("Note on {}: {}\n\n", name(benchmark.name), name(note));
    return text;
  }

  std::string conclusion(const std::vector<Benchmark>& benchmarks) const {
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < std::size(verdict_names); ++i) {
      const auto number = std::ranges::count(benchmarks, Verdict(i), &Benchmark::verdict);
      if (number > 0) parts.push_back(fmt::format("{} {}", number, verdict_names[i]));
    }
    return fmt::format("{} in {}, with a limit of +{}%: {}",
                       benchmarks.front().verdict == Verdict::regressed ? "Regression" : "No regression",
                       count::event_names[settings_.event], double(settings_.max_increase) / billionths_per_percent,
                       fmt::join(parts, ", "));
  }

  const Settings& settings_;
  bool is_markdown_;
};

}  // namespace

std::string render(const std::vector<Benchmark>& benchmarks, const Settings& settings, Format format) {
  return Page(settings, format).render(benchmarks);
}

}  // namespace rex64::compare
