// What rex64 count prints.
#include <fmt/format.h>

#include <algorithm>

#include "formats.hpp"
#include "names.hpp"

namespace rex64::count {
namespace {

using Row = std::vector<std::string>;

constexpr std::size_t longest_name = 100;
constexpr std::array<std::string_view, event_names.size()> labels{
    "instructions", "loads",      "stores",    "branches",      "syscalls",        "string elements",
    "L1I misses",   "L1D misses", "LL misses", "branch misses", "estimated cycles"};

// All columns but the last are aligned to the right.
std::string table(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows.front().size() - 1);
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) text += fmt::format("  {:>{}}", row[i], widths[i]);
    text += fmt::format("  {}\n", row.back());
  }
  return text;
}

std::string percent(u64 part, u64 whole) {
  return fmt::format("{:.1f}%", 100.0 * static_cast<double>(part) / static_cast<double>(std::max<u64>(whole, 1)));
}

std::string brief(const std::string& name) {
  const std::string text = name.size() > longest_name ? trace::without_parameters(name) : name;
  return text.size() > longest_name ? printable(text.substr(0, longest_name)) + "..." : printable(text);
}

class Summary {
 public:
  Summary(const Report& report, std::size_t top) : report_(report), top_(top) {}

  std::string heading() const {
    std::string text = "\n" + printable(report_.name);
    if (const auto chosen = report_.settings.find("function"); chosen != report_.settings.end())
      text += ", inside " + printable(chosen->second);
    if (report_.settings.contains("markers")) text += ", between its markers";
    return text + (report_.status == 0 ? "" : " FAILED: " + report_.ending) + "\n";
  }

  std::string totals() const {
    std::vector<Row> rows;
    rows.reserve(report_.events.size());
    for (const Event event : report_.events)
      rows.push_back({with_commas(report_.totals[event]), std::string(labels[event])});
    return table(rows);
  }

  std::string threads() const {
    std::vector<std::pair<Figures, std::string>> items;
    for (const Report::Process& process : report_.processes) {
      for (const auto& [tid, counts] : process.threads) {
        items.emplace_back(counts, fmt::format("{} {}{}", printable(process.program), process.pid,
                                               tid == process.pid ? "" : fmt::format(", thread {}", tid)));
      }
    }
    return items.size() > 1 ? busiest(fmt::format("process ({} threads in all)", items.size()), items) : "";
  }

  std::string functions() const {
    std::vector<Row> rows{titles("self", {"inclusive", "", "calls", "function"})};
    for (const Report::Function& function :
         std::span(report_.functions).first(std::min(top_, report_.functions.size()))) {
      const bool is_foreign =
          function.module != report_.processes.front().program && !function.name.starts_with(function.module + "+");
      const u64 inclusive = function.inclusive[instructions];
      rows.push_back(
          cells(function.self,
                {with_commas(inclusive), percent(inclusive, report_.totals[instructions]), with_commas(function.calls),
                 brief(function.name) + (is_foreign ? " in " + printable(function.module) : "")}));
    }
    return rows.size() > 1 ? "\n" + table(rows) : "";
  }

  std::string lines() const {
    std::vector<std::pair<Figures, std::string>> items;
    items.reserve(report_.lines.size());
    for (const auto& [file, line, counts] : report_.lines)
      items.emplace_back(counts, fmt::format("{}:{}", printable(trace::file_name(file)), line));
    return busiest("line", items);
  }

 private:
  bool has_model() const { return report_.events.back() == cycles; }

  Row titles(const std::string& first, const Row& rest) const {
    Row row{first, ""};
    if (has_model()) row.insert(row.end(), {"L1D misses", "cycles"});
    row.insert(row.end(), rest.begin(), rest.end());
    return row;
  }

  Row cells(const Figures& counts, const Row& rest) const {
    Row row{with_commas(counts[instructions]), percent(counts[instructions], report_.totals[instructions])};
    if (has_model()) row.insert(row.end(), {with_commas(counts[l1d_misses]), with_commas(counts[cycles])});
    row.insert(row.end(), rest.begin(), rest.end());
    return row;
  }

  std::string busiest(const std::string& title, std::vector<std::pair<Figures, std::string>>& items) const {
    std::ranges::sort(items, std::greater{});
    std::vector<Row> rows{titles("instructions", {title})};
    for (const auto& [counts, name] : std::span(items).first(std::min(top_, items.size())))
      rows.push_back(cells(counts, {name}));
    return rows.size() > 1 ? "\n" + table(rows) : "";
  }

  const Report& report_;
  std::size_t top_;
};

}  // namespace

std::string with_commas(u64 number) {
  return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string summarise(const Report& report, std::size_t top) {
  const Summary summary(report, top);
  return summary.heading() + summary.totals() + summary.threads() + summary.functions() + summary.lines();
}

}  // namespace rex64::count
