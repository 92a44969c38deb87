// The formats that are JSON: Perfetto's, Bencher's and github-action-benchmark's.
#include "formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace rex64::count {
namespace {

std::string dashed(std::string_view name) {
  std::string text(name);
  std::ranges::replace(text, '_', '-');
  return text;
}

// The viewer's microsecond is one instruction.
std::string to_perfetto(const Profile& profile) {
  std::vector<std::string> events;
  events.reserve(profile.processes.size() + profile.spans.size());
  for (const Report::Process& process : profile.processes) {
    events.push_back(fmt::format(R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":{}}}}})", process.pid,
                                 json_string(process.program)));
  }
  std::vector spans = profile.spans;
  std::ranges::sort(spans, {}, [](const Profile::Span& span) { return std::tie(span.start, span.depth, span.tid); });
  for (const Profile::Span& span : spans) {
    const Profile::Function& function = profile.functions[span.function];
    events.push_back(fmt::format(R"({{"ph":"X","name":{},"cat":{},"pid":{},"tid":{},"ts":{},"dur":{}}})",
                                 json_string(function.name), json_string(function.module), span.pid, span.tid,
                                 span.start, span.length));
  }
  return fmt::format("{{\"traceEvents\":[\n{}\n]}}\n", fmt::join(events, ",\n"));
}

std::string to_bencher(const Report& report) {
  std::vector<std::string> measures;
  measures.reserve(report.events.size());
  for (const Event event : report.events)
    measures.push_back(fmt::format(R"("{}":{{"value":{}}})", dashed(event_names[event]), report.totals[event]));
  return fmt::format("{{{}:{{{}}}}}\n", json_string(report.name), fmt::join(measures, ","));
}

// Each item becomes a chart and an alert, so only the figures that stand for time are given.
std::string to_github_benchmark(const Report& report) {
  std::vector<std::string> items;
  for (const Event event : report.events) {
    if (event != instructions && event != cycles) continue;
    items.push_back(fmt::format(R"({{"name":{},"unit":"{}","value":{}{}}})",
                                json_string(event == cycles ? report.name + " (cycles)" : report.name),
                                event_names[event], report.totals[event],
                                report.status == 0 ? "" : R"(,"extra":)" + json_string("failed: " + report.ending)));
  }
  return fmt::format("[{}]\n", fmt::join(items, ",\n"));
}

}  // namespace

std::string render(Format format, const Report& report, const Profile& profile) {
  switch (format) {
    case Format::callgrind:
      return to_callgrind(report, profile);
    case Format::folded:
      return to_folded(profile);
    case Format::flame_graph:
      return to_flame_graph(report, profile);
    case Format::perfetto:
      return to_perfetto(profile);
    case Format::bencher:
      return to_bencher(report);
    case Format::github_benchmark:
      return to_github_benchmark(report);
    default:
      return to_json(report);
  }
}

}  // namespace rex64::count
