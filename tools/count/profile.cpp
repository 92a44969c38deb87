#include "profile.hpp"

#include <algorithm>
#include <tuple>

namespace rex64::count {

Figures figures_of(const Counts& counts) {
  constexpr Counts weights{1, 0, 0, 0, 0, 0, 10, 10, 100, 15};
  Figures figures{};
  for (Event event = 0; event < counts.size(); ++event) {
    figures[event] = counts[event];
    figures[cycles] += weights[event] * counts[event];
  }
  return figures;
}

void add_to_report(const Profile& profile, Report& report) {
  if (profile.has_markers) report.settings["markers"] = "on";
  report.processes = profile.processes;
  for (const Report::Process& process : report.processes) add(report.totals, process.counts);

  std::map<Profile::Source, Counts> lines;
  for (const Profile::Function& function : profile.functions) {
    for (const auto& [source, counts] : function.lines) add(lines[source], counts);
    if (function.inclusive == Counts{}) continue;
    report.functions.push_back({function.name, function.module, function.source.file, function.source.line,
                                function.calls, figures_of(function.self), figures_of(function.inclusive)});
  }
  std::ranges::sort(report.functions, {}, [](const Report::Function& function) {
    return std::tuple_cat(std::tuple(~function.self[instructions], ~function.inclusive[instructions]),
                          std::tie(function.name, function.module, function.file, function.calls, function.self));
  });
  for (const auto& [source, counts] : lines) report.lines.push_back({source.file, source.line, figures_of(counts)});
}

}  // namespace rex64::count
